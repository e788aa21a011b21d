#!/bin/sh
# Run by tests/release/bare-root, in its root file system.
set -eu

# expect WHAT PATTERN <TEXT
expect() {
	text=$(cat)
	echo "$text" | grep -qE "$2" || { printf 'FAIL  %s: no %s in:\n%s\n' "$1" "$2" "$text" && exit 1; }
	echo "ok    $1"
}

mkdir 'any folder'
tar -xzf gpurec-*.tar.gz -C 'any folder' --strip-components 1
bundle="$PWD/any folder"
export PATH="$bundle/bin:$PATH" LD_LIBRARY_PATH=

for file in "$bundle"/bin/* "$bundle"/lib/*.so; do
	[ "$(head -c 2 "$file")" != '#!' ] || continue
	# This is what ldd runs. It fails if a library is missing, and only glibc's are here.
	"$(echo /lib/ld-linux-*)" --list "$file" >/dev/null
done
echo 'ok    nothing is needed but glibc'
for tool in "$bundle"/bin/*; do
	[ "${tool##*/}" = gpurec-gpu-check ] || { "$tool" --version >/dev/null && [ -s "$bundle/share/man/man1/${tool##*/}.1" ]; } ||
		{ echo "FAIL  $tool does not run, or has no manual page" && exit 1; }
done
cat "$bundle"/LICENSE "$bundle"/share/licenses/libcsv | expect licences 'Lesser General Public'

gpurec --nvtx -- ./nvtx_app | gpusummary --format csv | expect 'gpurec --nvtx | gpusummary' ',forward,'
gpusummary -K --format csv report.sqlite | expect 'gpusummary -K on SQLite' ',gpu1,kernel,gemm,1,0\.0001,'
# glibc turns these into UTF-8 with modules that it loads from the machine.
printf 'time,v [\265s]\n0,1\n1,2\n' | gpudump | expect 'a table in Windows-1252' '^1,1,v,µs,2$'
printf '\377\376t\0,\0v\0\n\0000\0,\0007\0\n\0' | gpuimport --time t | gpudump | expect 'a table in UTF-16' '^1,0,v,,7$'

export LD_LIBRARY_PATH="$bundle/lib"
gpurec -- sh -c './old 10k >/dev/null' | gpusummary --format csv | expect 'the library' ',sort,'
if [ "$EMULATED" ]; then
	echo 'skipped  gpubench -F: qemu-user has no perf events'
	gpubench --runs 6 './old 10k' './new 10k' | gpucompare --format csv | expect 'gpubench | gpucompare' ',wall,'
	grep ' T main$' old.symbols | cut -d ' ' -f 1 | gpusymbolize --obj ./old --addresses - | expect gpusymbolize main
else
	gpubench -F 999 ./old ./new | gpusymdiff --format csv | expect 'gpubench -F | gpusymdiff' '(^|,)hash,'
fi
