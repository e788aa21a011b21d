# gpurec --nvtx, and the library that it injects.
load common

PEER=$ROOT/build/peers/nvtx

needs_plain_build() {
	[[ -z ${SANITIZE:-} ]] || skip "a program without the sanitizer cannot use this library"
}

needs_nvidias_nvtx() {
	needs_plain_build
	[[ -d $PEER/conda-meta ]] || skip "NVIDIA's NVTX is not here; make cupti-check fetches it"
}

# labels LOG: as +begin -end.
labels() {
	gpudump --labels "$1" | tail -n +2 | cut -d, -f3,4 | sed 's/^begin,/+/; s/^end,/-/' | xargs
}

@test "pushes, starts and marks become ranges, and unbalanced ones do no harm" {
	gpurec --nvtx -e mem.used -- cuda_app pop push=a start=b push=c end pop mark=d fork start=e >log
	same "$(labels log)" '+a +b +c -b -c +d -d +e -a -e'
	run -1 grep launches <(gpudump --info log)
}

@test "without --nvtx nothing is injected, and with it a run with no range is pointed out" {
	gpurec -e mem.used -- cuda_app push=a launch=1 >log
	same "$(labels log)" ''
	run -0 gpurec --nvtx -o log -- true
	contains "$output" 'no process made an NVTX range'
	run -125 gpurec --nvtx -p $$ -o log -- true
	contains "$output" 'needs a command, and no -p'
}

@test "every form of NVIDIA's headers works, from two libraries and two threads" {
	needs_nvidias_nvtx
	include=("$PEER"/targets/*/include)
	cc -I"${include[0]}" -DLIBRARY -shared -fPIC "$ROOT/tests/cuda/nvtx_forms.c" -ldl -o libforms.so
	cc -I"${include[0]}" "$ROOT/tests/cuda/nvtx_forms.c" ./libforms.so -ldl -pthread
	gpurec --nvtx -e mem.used -- ./a.out >log
	same "$(labels log)" "+a +é€😀 +io:read -é€😀 +io:library -io:library -io:read +b -b \
+crossing -crossing +left -left +c -c +d -d +io:e -io:e +f -f +g -g +h -h -a"
}

@test "Python's nvtx gives its ranges and domains" {
	needs_nvidias_nvtx
	cat >program.py <<-'END'
		import nvtx
		with nvtx.annotate("step"):
		    with nvtx.annotate("read", domain="io"):
		        nvtx.mark("here")
		nvtx.end_range(nvtx.start_range("wait"))
	END
	gpurec --nvtx -- "$PEER/bin/python" program.py >log
	same "$(labels log)" '+step +io:read +here -here -io:read -step +wait -wait'
}

@test "the library needs only libc, and offers only the two entries" {
	needs_plain_build
	library=$BUILD/lib/libgpurec-inject.so
	same "$(nm -D --defined-only "$library" | cut -d' ' -f3 | xargs)" 'InitializeInjection InitializeInjectionNvtx2'
	same "$(readelf -d "$library" | grep NEEDED | grep -vE '\[(libc|libdl|libpthread|ld-linux.*)\.so')" ''
}

@test "the library is found from the tool's own place, or its absence is an error" {
	install -D -t 'a prefix/bin' "$BUILD/bin/gpurec"
	ln -s 'a prefix/bin/gpurec' link
	run -125 ./link --nvtx -o log -- touch ran
	contains "$output" 'need libgpurec-inject.so'
	[[ ! -e ran ]]
	for folder in lib64 "lib/$(uname -m)-linux-gnu" lib; do
		install -D -t "a prefix/$folder" "$BUILD/lib/libgpurec-inject.so"
		same "$(./link -K -o log -- printenv CUDA_INJECTION64_PATH 2>/dev/null)" \
			"$(pwd -P)/a prefix/$folder/libgpurec-inject.so"
	done
}

@test "another tool's library is named when it is displaced" {
	NVTX_INJECTION64_PATH=/other/nvtx.so CUDA_INJECTION64_PATH=/other/cuda.so run -0 gpurec -K -o log -- cuda_app push=a
	contains "$output" 'NVTX_INJECTION64_PATH was set to /other/nvtx.so'
	contains "$output" 'CUDA_INJECTION64_PATH was set to /other/cuda.so'
	same "$(labels log)" '+a -a'
}
