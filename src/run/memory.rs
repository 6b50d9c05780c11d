//! How much memory this process may really take.

use std::fs;
use std::path::{Path, PathBuf};

use rustix::process::{Resource, getrlimit};

/// Taken for the memory of a system that does not say.
const UNKNOWN_MEMORY: u64 = 4 << 30;

/// The least of what the system has free, what each enclosing cgroup has left, and the rlimits.
pub(super) fn available() -> u64 {
    let read = |path: &Path| fs::read_to_string(path).ok();
    let meminfo = read("/proc/meminfo".as_ref()).unwrap_or_default();
    let system = field(&meminfo, "MemAvailable:").map_or_else(physical, |kib| kib << 10);
    let rlimits = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current);
    rlimits.into_iter().flatten().chain(cgroup_room(&read)).fold(system, u64::min)
}

fn physical() -> u64 {
    // SAFETY: sysconf takes any name and touches no memory of ours.
    let [pages, bytes] = [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE]
        .map(|name| unsafe { u64::try_from(libc::sysconf(name)).ok() });
    pages.zip(bytes).map_or(UNKNOWN_MEMORY, |(pages, bytes)| pages * bytes)
}

/// Where one version of cgroups keeps its memory figures.
struct Hierarchy {
    file_system: &'static str,
    controller: Option<&'static str>,
    limits: &'static [&'static str],
    /// The line of `memory.stat` for the memory in use that the kernel cannot simply drop.
    in_use: &'static str,
}

const HIERARCHIES: [Hierarchy; 2] = [
    Hierarchy {
        file_system: "cgroup",
        controller: Some("memory"),
        limits: &["memory.limit_in_bytes"],
        in_use: "total_rss",
    },
    Hierarchy {
        file_system: "cgroup2",
        controller: None,
        limits: &["memory.max", "memory.high"],
        in_use: "anon",
    },
];

type Read<'a> = &'a dyn Fn(&Path) -> Option<String>;

/// The least that any cgroup around this process has left. A scheduler sets its limit on an
/// ancestor of the process's own group, so all are read.
fn cgroup_room(read: Read) -> Option<u64> {
    let mut rooms = Vec::new();
    for hierarchy in &HIERARCHIES {
        let Some((mount, own)) = hierarchy.locate(read) else { continue };
        for group in own.ancestors().take_while(|group| group.starts_with(&mount)) {
            let stat = read(&group.join("memory.stat")).unwrap_or_default();
            let in_use = field(&stat, hierarchy.in_use).unwrap_or(0);
            let limit = |name| read(&group.join(name))?.trim().parse::<u64>().ok();
            let limits = hierarchy.limits.iter().filter_map(limit);
            rooms.extend(limits.map(|limit| limit.saturating_sub(in_use)));
        }
    }
    rooms.into_iter().min()
}

impl Hierarchy {
    /// Where the hierarchy is mounted, and the directory of this process's group in it.
    fn locate(&self, read: Read) -> Option<(PathBuf, PathBuf)> {
        let has = |list: &str, name: &str| list.split(',').any(|item| item == name);
        let groups = read("/proc/self/cgroup".as_ref())?;
        let group = groups.lines().find_map(|line| {
            let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
            has(controllers, self.controller.unwrap_or("")).then_some(Path::new(group))
        })?;
        read("/proc/self/mountinfo".as_ref())?.lines().find_map(|line| {
            let fields: Vec<_> = line.split(' ').collect();
            let [_, _, _, root, mount, .., file_system, _, options] = fields[..] else {
                return None;
            };
            let is_ours = file_system == self.file_system
                && self.controller.is_none_or(|controller| has(options, controller));
            // A container mounts its own group as the root.
            let inside = group.strip_prefix(root).unwrap_or("".as_ref());
            is_ours.then(|| (mount.into(), Path::new(mount).join(inside)))
        })
    }
}

/// The number after `name` at the start of a line.
fn field(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        words.next().filter(|&word| word == name).and(words.next())?.parse().ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn room(files: &[(&str, &str)]) -> Option<u64> {
        cgroup_room(&|path| {
            files.iter().find(|(name, _)| path == Path::new(name)).map(|(_, text)| (*text).into())
        })
    }

    #[test]
    fn a_version_2_limit_on_an_ancestor_counts() {
        let files = [
            ("/proc/self/cgroup", "0::/job/step\n"),
            ("/proc/self/mountinfo", "30 23 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw\n"),
            ("/cg/job/step/memory.max", "max\n"),
            ("/cg/job/memory.max", "5000\n"),
            ("/cg/job/memory.stat", "anon_thp 7\nanon 1000\nfile 3000\n"),
        ];
        assert_eq!(room(&files), Some(4000));
        assert_eq!(room(&files[..3]), None);
    }

    #[test]
    fn a_version_1_limit_counts_inside_a_container() {
        let mounts = "37 36 0:33 /box /cg/cpu rw - cgroup cgroup rw,cpu\n\
                      40 36 0:36 /box /cg/memory rw - cgroup cgroup rw,memory\n";
        let files = [
            ("/proc/self/cgroup", "5:cpu:/other\n4:memory:/box/inner\n0::/\n"),
            ("/proc/self/mountinfo", mounts),
            ("/cg/memory/memory.limit_in_bytes", "9223372036854771712\n"),
            ("/cg/memory/inner/memory.limit_in_bytes", "2048\n"),
            ("/cg/memory/inner/memory.stat", "rss 1\ntotal_rss 48\n"),
        ];
        assert_eq!(room(&files), Some(2000));
    }

    #[test]
    fn no_more_is_available_than_the_machine_has() {
        assert!((1..=physical()).contains(&available()));
    }
}
