#!/bin/bash
# Runs each engine on two hosts that are network namespaces, joined by TCP alone, each with a disk
# that the other cannot see. It cuts the link in mid-run, mends it, and runs the same command again.
# It needs Open MPI and iproute2. See ranks-common.sh for its settings.
set -euo pipefail
. "$(dirname "$0")/ranks-common.sh"
isolate "$@"

export SLIDECOUNT_PATIENCE=5s
subnet=10.11.12.0/24
mount -t tmpfs tmpfs /run
mkdir disk
for host in 1 2; do ip netns add "host$host"; done
ip link add wire netns host1 type veth peer name wire netns host2
for host in 1 2; do
    ip -n "host$host" address add "10.11.12.$host/24" dev wire
    ip -n "host$host" link set lo up
    ip -n "host$host" link set wire up
    # mpirun itself waits for a lost host until TCP gives up: 15 minutes, or with this 13 seconds.
    ip netns exec "host$host" sh -c 'echo 5 > /proc/sys/net/ipv4/tcp_retries2'
done

# In place of ssh: runs a command line on the host with that address.
cat > on <<'END'
#!/bin/sh
host=host${1##*.}
shift
exec ip netns exec "$host" unshare --uts sh -c \
    "hostname $host && mount --bind '$TMPDIR/$host' '$TMPDIR/disk' && cd '$TMPDIR/disk' && $*"
END
chmod +x on

on_both() {
    ./on 10.11.12.1 exec mpirun --allow-run-as-root --bind-to none --host 10.11.12.1,10.11.12.2 \
        --mca plm_rsh_agent "$PWD/on" --mca pml ob1 --mca btl tcp,self \
        --mca btl_tcp_if_include $subnet --mca oob_tcp_if_include $subnet -x SLIDECOUNT_PATIENCE \
        "$SLIDECOUNT" run "$@" --dir run --threads 1 --checkpoint-every 200ms < /dev/null
}

no_rank_is_left() {
    ! grep -qsx "$(basename "$SLIDECOUNT" | cut -c -15)" /proc/[0-9]*/comm
}

check() {
    rm -rf host1 host2 alone && mkdir host1 host2
    "$SLIDECOUNT" run "$@" --dir alone > expected 2> alone.log

    # The link is slow at first, so that the run is still going when it is cut.
    tc -n host1 qdisc add dev wire root tbf rate 1mbit burst 4kb latency 1s
    : > terms
    on_both "$@" > terms 2> cut.log &
    await 90 grep -q '^9 ' terms
    ip -n host2 link set wire down
    local cut=$SECONDS code=0
    await 60 no_rank_is_left
    local ranks_ended=$((SECONDS - cut))
    await 60 test ! -e /proc/$!
    wait $! || code=$?
    ((code == 1)) && grep -q 'heard nothing from rank 1' cut.log || fail "exit code $code"
    echo "$*"
    echo "  link cut: both ranks ended in $ranks_ended s, mpirun in $((SECONDS - cut)) s, with exit code 1"

    tc -n host1 qdisc del dev wire root
    ip -n host2 link set wire up
    ip -n host1 neighbour flush all
    on_both "$@" > terms 2> resume.log || fail "the resume ended with exit code $?"
    cmp -s terms expected || fail "the terms differ from one process's"
    [ ! -e host1/run/rank-1 ] && [ ! -e host2/run/manifest.json ] || fail "the hosts share files"
    echo "  resumed: $(wc -l < terms) terms as from one process, $(effort host1/run bytes_sent) bytes sent," \
        "$(du -sk host1 | cut -f 1) and $(du -sk host2 | cut -f 1) KiB on the two disks"
}

check A090573 --engine frontier --depth 15
check --board 3x4 --engine bitmap --depth 40
check A090573 --engine product --depth 17
