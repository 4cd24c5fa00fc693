#!/usr/bin/env bash
# The sandbox under Debian's Arm64 kernel, in a whole emulated machine, as qemu-user has neither
# seccomp nor Landlock. arm64.sh calls this with the system that it has made: arm64-sandbox.sh SYSTEM
set -euo pipefail
system=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A right answer that first renames a file of its own, and tries to read one that is not.
cat - "$system"/home/ada/warpschool/solutions/01-*/solution.cu >"$system/home/ada/answer.cu" <<'END'
#include <cstdio>
static const int tried = [] {
  std::fclose(std::fopen("draft", "w"));
  std::puts(std::rename("draft", "final") == 0 ? "it renamed" : "it could not rename");
  return std::puts(std::fopen("/etc/passwd", "r") ? "it escaped" : "it was confined");
}();
END
cat >"$system/first-process" <<'END'
#!/bin/sh
mount -t proc proc /proc
mount -t devtmpfs dev /dev
cd /home/ada/warpschool
rm -rf build/cache
PATH=/usr/bin NVCC_CCBIN=g++ setpriv --reuid ada --regid ada --clear-groups \
  build/bin/warpschool check 1 --confined --device sim --file ../answer.cu
echo "status $?"
# The machine stops when this process ends, so the console needs time to drain.
sleep 2
END
chmod +x "$system/first-process"
mke2fs -q -t ext4 -d "$system" "$work/disk" 4G

# The cloud kernel has NVMe and ext4 built in, and so needs no initrd. With -icount the machine's
# clock counts its instructions, so that slow emulation does not run into a check's time limits.
qemu-system-aarch64 -machine virt -cpu cortex-a72 -icount shift=0,sleep=off -m 4G \
  -nographic -nic none -no-reboot \
  -kernel "$system"/boot/vmlinuz-*-cloud-arm64 -drive "file=$work/disk,format=raw,if=none,id=disk" \
  -device nvme,drive=disk,serial=disk \
  -append 'root=/dev/nvme0n1 rw rootwait init=/first-process quiet panic=-1' </dev/null |
  tee "$work/console"
for line in 'it renamed' 'it was confined' 'status 0'; do grep -qF "$line" "$work/console"; done
