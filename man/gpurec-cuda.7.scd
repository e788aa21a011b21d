gpurec-cuda(7)

# NAME

gpurec-cuda - record the kernels and NVTX ranges of a CUDA program, unmodified

# SYNOPSIS

*gpurec* *-K*|*--nvtx* *--* _COMMAND_ [_ARGUMENT_]...

*gpubench* *-K*|*--nvtx* _COMMAND_...

# DESCRIPTION

*-K* records every kernel, copy and fill of a CUDA program. To see where the GPU's
time went:

```
gpurec -K -- python train.py | gpusummary
```

CUDA's driver loads *libgpurec-inject.so* into each process that starts CUDA. That
library traces the launches through NVIDIA's CUPTI, each with the host's call that
made it, so the program needs no device sync. *gpusummary*(1), *gpusymdiff*(1) and
*gpudump*(1) each have a *-K* to show launches. *gpurec*(7) has the streams that
are derived from them, such as *gpu0.busy*.

*gpu*_N_ is the same GPU as in *gpu*_N_*.power*, whatever *CUDA_VISIBLE_DEVICES* says: it is
matched by UUID or PCI address. A MIG instance counts as its GPU. With no match,
_N_ is the process's own number for the device, and the log has a note.

*libgpurec-inject.so has not run on a real GPU yet.* It is tested with stand-ins for the
driver and CUPTI. They replay what CUPTI 12.1 and 13.0 delivered to a smaller tracer on an
NVIDIA H200. *make gpu-check* tries it on a real one.

# NVTX

*--nvtx*, which *-K* implies, needs no GPU and no CUPTI. NVTX ranges, pushed or
started, become ranges of the log, and marks become ranges of no length. A domain
is a prefix: Python's *nvtx.annotate("read", domain="io")* is the range *io:read*.
Wide and registered strings work, from any number of libraries and threads.
Colours, categories and payloads are left out.

A pop or an end with no beginning is ignored, and what a thread or a process
leaves open ends when it exits. A thread may have 4,096 pushed ranges open, and a
process 32,768 started ones. Past that, an old one is ended. Names have the limits
of *libgpurec*(3).

# FINDING CUPTI

CUPTI 12 and 13 are known. Each process takes the first of these:

. the file that *GPUREC_CUPTI* names
. the copy that the program has loaded, as PyTorch has
. one in the program's Python packages, or beside its *libcudart*
. one under *CUDA_HOME*, *CUDA_PATH* or *CONDA_PREFIX*, on the loader's path, or under
  _/usr/local/cuda\*_ or _/opt/cuda\*_

The search leaves out CUPTI 13 on a driver for CUDA 12. *gpudump --info* shows which
was used, as *cupti*.

# THE PROGRAM COMES FIRST

The library needs only libc. It prints nothing, installs no signal handler, never
synchronizes the device, and leaves CUPTI alone in a forked child. It has one
thread, which flushes CUPTI every 200 ms. Launches go through the same shared
memory as labels, so the program does not wait for a recorder that is stopped or
dead: see *libgpurec*(3).

[[ *Cost*
:[ *Measured*
|  CUPTI's own, for a launch
:  2.4 us on an H200, and 1 us for each kernel of a graph
|  CUPTI's own, for a small GPT
:  1 to 5% of its time, on an H200
|  the library's, for a launch
:  under 300 ns
|  the recorder's, for a launch
:  under 300 ns, at 1 M launches a second
|  an NVTX push and pop
:  under 200 ns
|  the log, for a launch of that GPT
:  under 6 bytes, names aside

The last four are targets of *make bench ONLY=kernels*, on the stand-ins.

# WHEN LAUNCHES ARE MISSING

Each of these gives a warning with its cure, and a note in the log, which marks the
figures. Where the number of lost launches is known, the note has it.

CUPTI is not found, or refuses
	It refuses under another profiler such as *nsys* or *ncu*; if the driver lets
	only root profile; and if it is too new for the driver or too old for the GPU.

Another profiler takes over
	PyTorch's does, when it starts, and its own trace may then lack kernels too.
	Use one of the two; *gpuimport*(1) reads PyTorch's traces. A takeover is
	noticed only if the other profiler changes CUPTI's clock or takes one of our
	buffers.

A process ends without its last flush
	A signal, *\_exit*() or *exec*() loses the last 200 ms, and any buffer with a
	launch that had not ended.

Launches have not ended at the exit
	Synchronize the device before the program ends.

CUPTI drops records, or cannot time them
	The host's or the GPU's memory was full. A dropped record may have been a call.

The recorder or the log's reader is held up
	The program runs on.

A program that outlives the run, as with *-d*, gets 2 s to deliver its last launches. A run
in which no process starts CUDA gets a warning. A process that starts CUDA and launches
nothing is normal.

# ENVIRONMENT

*GPUREC_CUPTI*
	The path of the *libcupti* to use.

*CUDA_INJECTION64_PATH*, *NVTX_INJECTION64_PATH*
	Set by the recorder, with *GPUREC_LABELS*. Each can name only one library, so
	another tool's setting is replaced, with a warning. *sudo*, *ssh* and
	containers do not pass them on: run *gpurec* inside those.

# FILES

*libgpurec-inject.so* is looked for in _../lib_, _../lib/ARCH-linux-gnu_ and _../lib64_, from
the folder of *gpurec* or *gpubench*. So an installation can be moved as a whole.

# LIMITS

A reader of a pipe gets a run 2 to 3 s late, and later while a launch has not ended. A launch
whose call lasts longer than that, as when it compiles a kernel, may be counted as late and
have an unknown phase.

A call is remembered until its process has made 262,144 more. A launch whose call
is not found belongs to the phase and ranges in which it started, and is counted
in a note. CUPTI 12.1 traces all CUDA calls, not only those that launch, so with
it every call costs time.

A kernel's name is cut at 32,000 bytes. Past 32 MiB of names in a run, new ones are all named
*(other kernels)*.

# SEE ALSO

*gpurec*(1), *gpubench*(1), *gpusummary*(1), *gpusymdiff*(1), *gpuimport*(1), *gpurec-gpu*(7)
