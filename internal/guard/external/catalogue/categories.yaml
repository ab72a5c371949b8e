# The category of each package or state file, for generate.py. One that is not named here becomes "other".
acquisition: [dc3dd, dcfldd, gddrescue, safecopy, nbd-client, open-iscsi]
archive: [cabextract, gzrt, p7zip-full, squashfs-tools, unrar-free, unrar, rar, avfs]
browser: [hindsight, java-idx-parser]
carving: [foremost, scalpel, testdisk, extundelete, sqlite-carver, pe-carver, bulk-extractor]
credentials: [samdump2, ophcrack, ophcrack-cli, cmospwd]
document: [pdf-tools, pdftk-java, exif, libimage-exiftool-perl, exiftool, outguess]
email: [pff-tools, pst-utils]
encryption: [libbde-tools, libfvde-tools, dislocker, ccrypt, cryptsetup]
event-log: [libevtx-tools, libevt-tools, python-evtx]
file-system: [sleuthkit, autopsy, analyzemft, dump-mft-entry, indxparse, usnparser, ntfs-3g, e2fsprogs, exfat-fuse, exfatprogs, libfsapfs-tools, vmfs-tools]
hashing: [hashdeep, ssdeep, fdupes]
image: [afflib-tools, libewf-tools, libvshadow-tools, qemu-utils, xmount, imagemounter, disktype, kpartx, mdadm]
intelligence: [ioc-writer, stix-validator, machinae, defang]
live-network: [aircrack-ng, arp-scan, cryptcat, curl, driftnet, dsniff, etherape, ettercap-graphical, hydra, lft, nbtscan, netcat-openbsd, netsed, netwox, nikto, socat, sslsniff, tcpreplay, tcptrack]
malware: [clamav, densityscout, ent, packerid, pe-scanner, pev, gdb, radare2, upx-ucl]
memory: [volatility3, aeskeyfind, rsakeyfind, page-brute]
mobile-and-mac: [4n6, mac-apt, mvt, ufade, libplist-utils]
network: [wireshark, nfdump, ngrep, p0f, ssldump, tcpflow, tcpick, tcpslice, tcpstat, tcptrace, tcpxtract, grepcidr]
registry: [regripper, libregf-tools, amcache, usbdeviceforensics]
text: [file, gawk, jq, hexedit, ghex, vbindiff, silversearcher-ag, ugrep, tofrodos, dos2unix, libxml-xpath-perl, pv]
timeline: [plaso-tools]
windows: [zimmerman, keydet-tools, libesedb-tools, windowsprefetch]
# Servers, compilers, desktop programs and system administration.
left out: [
  apache2, at, cifs-utils, cpanminus, dbus-x11, epic5, feh, flex, g++, gcc, git, graphviz, gthumb, htop, hydra-gtk, ipython3, kdiff3,
  libdbi-perl, libncurses-dev, libxml2-dev, libxslt1-dev, lvm2, magnus, mtd-utils, net-tools, netpbm, okular, onboard, orca, perl,
  python-is-python3, python3, python3-dev, python3-pip, python3-virtualenv, samba, screen-scale, stunnel4, tcl, vim, winbind, xdot, xfsprogs, zenity]
