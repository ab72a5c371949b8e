# Builtins, wrappers, and programs that are refused.
': true false echo test [ pwd exit return break continue shift set shopt dirs type which whereis cd pushd popd umask': {style: plain, operands: text}
export declare local readonly typeset let: {style: plain, operands: text}
printf: {style: ordered, operands: text, variable: -v, harmless: all}
read: {style: ordered, operands: variable, variable: -a, text: -d -i -n -N -p -t -u, harmless: all}
mapfile readarray: {style: ordered, operands: variable, text: -d -n -O -s -u -c, runs: -C, harmless: all}
unset: {operands: variable, harmless: all}
getopts: {style: plain, operands: text variable text}
wait: {operands: text, variable: -p, harmless: all}

command: {operands: command, switch: -p, modes: [{when: -v -V, operands: text}]}
builtin busybox toybox: {operands: command, switch: --list}
exec: {operands: command, switch: -c -l, runs: -a}
nohup: {operands: command, here: true}
env:
  operands: command
  language: env
  switch: -i -0 -v --ignore-environment --null
  text: -u --unset
  chdir: -C --chdir
  runs: -S --split-string -a --argv0
timeout: {operands: text command, switch: -v --verbose --foreground --preserve-status, text: -s --signal -k --kill-after}
nice: {operands: command, text: -n --adjustment, switch: -0 -1 -2 -3 -4 -5 -6 -7 -8 -9}
ionice: {operands: command, text: -c --class -n --classdata, switch: -t, alters: -p -P -u --pid --pgid --uid}
stdbuf: {operands: command, text: -i -o -e --input --output --error}
time: {operands: command, switch: -p -v -a -q --verbose --portability --append, text: -f --format, write: -o --output}
xargs:
  operands: command
  language: xargs
  switch: -0 -r -t -x --null --no-run-if-empty --verbose --exit
  optional: -i -l -e --replace --eof --max-lines
  text: -I -L -n -P -s -d -E --max-args --max-procs --max-chars --delimiter
  read: -a --arg-file
sh bash dash ash:
  style: ordered
  language: shell
  switch: -c -e -u -x -v -l -s --norc --noprofile --login --version --help
  text: -o
  forbid: ^(keyword|physical|noglob|allexport|braceexpand)$
find:
  style: plain
  language: find
  command: -exec -execdir -ok -okdir
  write: -fls -fprint -fprint0 -fprintf
  runs: -files0-from
  text: >-
    -name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname -regextype -type -xtype -size -perm -user -group
    -uid -gid -links -inum -maxdepth -mindepth -mtime -atime -ctime -mmin -amin -cmin -used -fstype -context -printf
    -newermt -newerat -newerct -newerBt
  list: -newer -anewer -cnewer -samefile
python python2 python3 pypy3: {style: ordered, language: interpreter, script: -c, text: -m -W -X}
perl ruby node nodejs lua php rscript tclsh: {style: ordered, language: interpreter, script: -e -E}
dotnet mono java pwsh powershell wine deno bun: {style: plain, language: interpreter}

sudo doas pkexec: {refuse: privilege, operands: command, language: env, text: -u -g -h -p -C -r -t -U -T --user --group, chdir: -D --chdir}
su runuser sg newgrp chroot unshare nsenter setpriv capsh setcap bwrap firejail fakeroot: {refuse: privilege, operands: text}
setsid taskset chrt strace ltrace watch: {refuse: launcher, operands: command}
eval: {refuse: launcher, style: plain, operands: script, language: eval}
'source . trap alias unalias hash enable bind fc complete compgen history': {refuse: launcher, style: plain, operands: text}
zsh ksh mksh fish csh tcsh parallel make script expect flock screen tmux gdb lldb at batch xdg-open run-parts: {refuse: launcher, operands: text}
vi vim nvim view ex ed nano emacs less more man info hexedit mc: {refuse: interactive}
printenv ps top htop lsof: {refuse: environment, operands: text}
? >-
  curl wget aria2c nc ncat netcat socat telnet ssh scp sftp ftp tftp lftp rsync rclone ping ping6 traceroute mtr dig nslookup host
  whois nmap masscan hping3 smbclient git svn aws az gcloud gsutil mail sendmail lynx w3m dumpcap freshclam getent mysql psql redis-cli
: {refuse: network, operands: text}
? >-
  shutdown reboot poweroff halt init telinit kill killall pkill systemctl systemd-run service crontab useradd userdel usermod groupadd
  passwd chpasswd visudo iptables ip6tables nft ufw ip ifconfig route sysctl modprobe insmod rmmod hwclock timedatectl hostnamectl
  apt apt-get dpkg yum dnf rpm snap pip pip3 pipx npm gem cargo docker podman kubectl logger auditctl ldconfig mknod
: {refuse: host, operands: text}
? >-
  mkfs mke2fs mkntfs mkswap fsck e2fsck ntfsfix tune2fs resize2fs debugfs fdisk sfdisk gdisk sgdisk parted wipefs blkdiscard blockdev
  hdparm mount umount losetup kpartx cryptsetup dmsetup swapon swapoff qemu-nbd ntfs-3g xmount ewfmount vshadowmount bdemount
  affuse guestmount fusermount testdisk
: {refuse: disk, operands: text}
