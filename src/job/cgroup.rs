//! The `memory.high` of a version 2 cgroup, which sysinfo does not read.
//!
//! Past that limit the kernel kills nothing, but throttles the whole group until it all but stands
//! still. A group's use includes that of its descendants, so the limit of every ancestor counts.

use std::fs;
use std::path::Path;

use procfs_core::process::MountInfos;
use procfs_core::{FromRead, ProcessCGroups};

/// How many more bytes the process may take before it is throttled, if there is a limit.
/// `process` is its directory in `/proc`.
pub fn room_below_memory_high(process: &Path) -> Option<u64> {
    let groups = ProcessCGroups::from_file(process.join("cgroup")).ok()?;
    let group = groups.0.iter().find(|group| group.hierarchy == 0)?;
    let mounts = MountInfos::from_file(process.join("mountinfo")).ok()?;
    // A container's mount shows only the groups below its own root.
    let rooms = mounts.iter().filter(|mount| mount.fs_type == "cgroup2").filter_map(|mount| {
        let within = Path::new(&group.pathname).strip_prefix(&mount.root).ok()?;
        within.ancestors().filter_map(|group| room_in(&mount.mount_point.join(group))).min()
    });
    rooms.min()
}

/// The limit of one group, less what its programs hold. The page cache gives way, so it is left out.
fn room_in(group: &Path) -> Option<u64> {
    let limit: u64 = fs::read_to_string(group.join("memory.high")).ok()?.trim().parse().ok()?;
    let figures = fs::read_to_string(group.join("memory.stat")).unwrap_or_default();
    let held = figures.lines().find_map(|line| line.strip_prefix("anon ")?.parse().ok());
    Some(limit.saturating_sub(held.unwrap_or(0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_limit_of_a_group_and_its_ancestors_counts() {
        let dir = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| fs::write(dir.path().join(name), text).unwrap();
        let room = || room_below_memory_high(dir.path());
        assert_eq!(room(), None);

        fs::create_dir_all(dir.path().join("mount/job/step")).unwrap();
        let mount = dir.path().join("mount").display().to_string();
        write("mountinfo", &format!("46 36 0:42 /pod {mount} rw,relatime - cgroup2 cgroup2 rw\n"));
        write("cgroup", "4:cpu:/elsewhere\n0::/pod/job/step\n");
        write("mount/job/step/memory.high", "max\n");
        assert_eq!(room(), None);

        write("mount/job/step/memory.high", "9000\n");
        write("mount/job/step/memory.stat", "anon_thp 7\nanon 1000\nfile 5000\n");
        assert_eq!(room(), Some(8000));

        write("mount/memory.high", "10000\n");
        write("mount/memory.stat", "anon 4000\n");
        write("memory.high", "1\n");
        assert_eq!(room(), Some(6000));
    }
}
