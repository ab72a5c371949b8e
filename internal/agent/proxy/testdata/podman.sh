#!/bin/sh
# podman.sh FOLDER COMMAND... runs COMMAND beside a Podman of its own, whose socket is FOLDER/podman.sock.
# It is process 1 of new mount, network, cgroup and PID namespaces, so nothing that it sets up outlives it.
set -eu
[ $$ = 1 ] || { echo "run this under unshare -m -n -C -p -f --mount-proc" >&2; exit 2; }
folder=$1
shift
mount -t sysfs sysfs /sys
mount -t cgroup2 none /sys/fs/cgroup
for place in /run /var/lib /dev/shm; do mount -t tmpfs tmpfs "$place"; done
# A cgroup with children may hold no processes.
mkdir /sys/fs/cgroup/tests
echo 1 >/sys/fs/cgroup/tests/cgroup.procs
ip link set lo up

cat >"$folder/containers.conf" <<CONF
[containers]
pids_limit = 0
default_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]
[network]
network_config_dir = "$folder/networks"
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
CONF
export CONTAINERS_CONF="$folder/containers.conf"
podman --storage-driver vfs system service --time 0 "unix://$folder/podman.sock" 2>"$folder/podman.log" &
"$@" || { tail "$folder/podman.log"; exit 1; }
