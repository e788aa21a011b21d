libgpurec(3)

# NAME

libgpurec - label a recording, count perf events, and get results in Python

# SYNOPSIS

```
#include <gpurec.h>        /* C, C++ or CUDA; link with -lgpurec */

void gpurec_phase(const char *name);
void gpurec_begin(const char *name);
void gpurec_end(const char *name);
void gpurec_count(const char *name, double amount);
void gpurec_level(const char *name, double value);
void gpurec_result(const char *name, double value);
void gpurec_reconnect(void);

struct gpurec_reading { uint64_t count, enabled_ns, running_ns; };

struct gpurec_counters *gpurec_counters_open(const char *events,
        unsigned flags);
void gpurec_counters_close(struct gpurec_counters *c);
size_t gpurec_counters_size(const struct gpurec_counters *c);
const char *gpurec_counters_name(const struct gpurec_counters *c,
        size_t index);
int gpurec_counters_enable(struct gpurec_counters *c);
int gpurec_counters_disable(struct gpurec_counters *c);
int gpurec_counters_reset(struct gpurec_counters *c);
int gpurec_counters_read(struct gpurec_counters *c,
        struct gpurec_reading *readings, size_t size);
int gpurec_measure(struct gpurec_counters *c,
        void (*function)(void *), void *argument,
        struct gpurec_reading *readings, size_t size);
int gpurec_measure_until_full_read(struct gpurec_counters *c,
        void (*function)(void *), void *argument,
        struct gpurec_reading *readings, size_t size,
        unsigned max_tries);
const char *gpurec_error(void);
```

# DESCRIPTION

*libgpurec* lets a program name its phases and count its work, for the *gpurec*(1)
or *gpubench*(1) that it runs under:

```
gpurec_phase("forward");
forward<<<blocks, threads>>>(batch);
cudaDeviceSynchronize();
gpurec_count("tokens", batch_size);
gpurec_phase("backward");
```

```
nvcc train.cu -lgpurec -o train && gpurec -- ./train | gpusummary
```

The library is shared or static, and needs only libc. It never prints, exits,
raises a signal or starts a thread.

# LABELS

Any thread of the recorded command, or of its descendants, may call these. With no
recorder they return at once, in a few nanoseconds, so they can stay in production
code.

*gpurec_phase*
	Starts a phase, which ends at the next one from any thread or process.

*gpurec_begin*, *gpurec_end*
	Begin and end a range, by name. Ranges may nest and overlap, and may end in
	another thread or process.

*gpurec_count*
	Adds _amount_ to the stream _name_, now: tokens, frames, bytes. Reports
	show its total and its rate in each phase.

*gpurec_level*
	Gives the stream _name_ a reading of a level, now: a loss, a learning rate,
	the length of a queue. It is taken to run straight from one reading to the
	next, however far apart they are. NaN and infinities are missing readings.

*gpurec_result*
	Sets a number for the whole run, such as an accuracy. The last call wins.
	*wall*, *cpu* and *max_rss* are the recorder's own. NaN and infinities are
	left out, with a warning.

*gpurec_reconnect*
	Sends later labels to the recorder that *GPUREC_LABELS* names now. Only a
	program that starts its own recorder needs it: see *--ready-fd* in
	*gpurec*(1).

The name of a count, a level or a result may end in a unit: *"latency [ms]"*.

## How sharp a phase is

*Perf events are exact.* At each phase, begin and end, the program itself reads
the events that the recorder counts for it (*gpurec -e page-faults*), so a phase
of 3 ms gets its own counts however long the interval is. They are the counts of
the whole process tree, not of the calling thread. A label then costs a few
microseconds, and more for each thread that runs on another CPU at the time.

Events are read for up to 10,000 labels a second, after a first burst of 2,000.
Further labels are still recorded, but counts are then spread evenly between the
reads, and the log has a warning. Phases and ranges each have that allowance, so
busy ranges leave phases exact. Events of the whole machine (*-a*,
*power/energy-pkg/*) are read only at the ticks, as are more than 64 hardware
events or groups.

*CPU time and RAPL energy are read just after a label.* The label wakes the
recorder, without waiting for it, to read *proc.cpu* and *rapl.\**. So a phase's
start and end are off by the time that the recorder takes to wake, and for
*proc.cpu* by up to a tick of the scheduler (1 to 10 ms); *task-clock* is exact.
This is done for up to 50 phases and 50 begins or ends a second.

*Other streams are only as sharp as their sensor.* They are read at the
recorder's ticks, and a GPU's power or energy often changes only every 100 ms.
Repeat short work until its phase spans several of those periods.

*A GPU's sensors need a device sync.* A label marks the time on the CPU, and a kernel
launch returns before the kernel runs. Call *cudaDeviceSynchronize*() or
*torch.cuda.synchronize*() before each label, or the work's energy lands in a later
phase. Launches need none, since each belongs to the phase of its call.

## When the recorder is slow or gone

Labels go into 16 MiB of memory, enough for about 350,000, which all the run's
processes share with the recorder. A program maps only what it uses: 128 KiB for
each thread while the recorder keeps up, with one page fault for each 4 KiB. It
waits only if all 16 MiB are full, and goes on waiting while the recorder is
taking labels. So none is lost, however many threads or processes there are.

It does not wait for a recorder that is stopped. It gives up after 250 ms on one that
is dead or blocked, and after 10 s on one that gets no CPU time. From then on labels
are dropped at once until the recorder is back. The log has their number in a warning,
and the phase *(unknown)*. Counts, levels and results that may be affected get a note.
If only the log's reader is stalled, each count keeps its total.

A process's first label waits for an answer from the recorder if that counts perf
events, or if the process has another user or another _/proc_. This usually takes
well under a millisecond, and has the same time limits. If such a process ends
before the answer comes, only its first few labels arrive, and the loss of the
rest is not counted.

A program that was linked with the static library of release 1.0 still works. It has
a buffer of 1 MiB, and may lose labels, with a warning, if dozens of threads label flat out.

# COUNTING IN PROCESS

These need no recorder. A set of counters is for one thread at a time.

*gpurec_counters_open*
	Opens a comma-separated list of events in the syntax of *gpurec*(1), such
	as *"instructions,LLC-load-misses,r10c7"*, on the calling thread. With
	_flags_ of *GPUREC_INHERIT*, threads and processes that it starts later
	are counted too. The counters start disabled. Put events in braces to have
	them counted over exactly the same instructions.

*gpurec_counters_size*, *gpurec_counters_name*
	Give the number of events, and each one's name. Where only user mode may be
	counted the name gains *:u*, and an event that would then always read 0
	(*context-switches*) cannot be opened.

*gpurec_counters_enable*, *gpurec_counters_disable*, *gpurec_counters_reset*
	Start and stop counting, and set the counts and both times to zero.

*gpurec_counters_read*
	Writes one reading for each event to _readings_, which has room for _size_.
	The counters may be running. Counts are never scaled; *task-clock* is in
	nanoseconds.

*gpurec_measure*
	Resets, enables, calls _function_(_argument_), disables and reads.

*gpurec_measure_until_full_read*
	Repeats that while the read is partial, at most _max_tries_ times.

## Return values

*gpurec_counters_open* returns NULL on failure. The functions that return *int*
give one of these:

*GPUREC_OK* (0)
	Done. After a read, every count is full.

*GPUREC_PARTIAL*
	The readings are filled in, but some event had a hardware counter for only
	_running_ns_ of _enabled_ns_: this program and others asked for more events
	than there are counters. An estimate is _count_ \* _enabled_ns_ /
	_running_ns_. A pinned event (*:D*) that got no counter reads as all zeros.

*GPUREC_FAILED*
	Nothing was read.

After a failure or a partial read, *gpurec_error* returns the cause and the cure,
for the calling thread.

On a hybrid CPU, an event's counts on each core type are added up. One that names
a core type (*cpu_core/cycles/*) is partial if the thread ran on the other.

# PYTHON

The package *gpurec* is for Python 3.8 and later. It is typed, and needs no other
package. In the build tree, set *PYTHONPATH=build/python*.

```
import gpurec, pandas

with gpurec.record() as run:
    gpurec.phase("load")
    rows = parse(text)
    gpurec.phase("train")
    train(rows)
pandas.DataFrame(run.summary())
```

## Recording and results

*record*(events="default", interval="100ms", output=None)
	Records this process, its children and their labels during a *with* block.
	Other keywords are the long options of *gpurec*(1). It gives an object with
	*path*, *summary*() and *resample*(). The object can also be used as a path.
	With no _output_, the log is a new file in the temporary folder, and stays
	there. An exception in the block still leaves a whole log.

	Blocks do not nest. Under *gpurec*, a block's labels go to its own log and
	not to the outer one. Kernels need *gpurec -K* around the whole program.

*summary*(_path_), *resample*(_path_), *kernels*(_path_), *compare*(_a_, _b_=None)
	Run *gpusummary*, *gpuresample*, *gpusummary -K* and *gpucompare*. Each path
	may be a list. They return a list of dicts keyed by the tool's CSV columns,
	with numbers as numbers and *None* for missing.

	Keywords are the tool's long options: *step="50ms"*, *fold_numbers=True*. A
	list repeats an option, and a dict gives _NAME_=_VALUE_ pairs.

*ToolError*, *ToolWarning*
	A tool's failure raises *ToolError*, with its message and *status*. If the
	gate of *fail_above* tripped, the *rows* are in it too. Anything else that a
	tool says is a *ToolWarning*, as when it read only a part of a damaged log.

## Labels and counters

*phase*(_name_), *begin*(_name_), *end*(_name_), *count*(_name_, _amount_=1), *level*(_name_, _value_), *result*(_name_, _value_)
	As in C. The call through ctypes adds up to a microsecond, also with no recorder.

*range*(_name_)
	A range around a *with* block or, as a decorator, around each call of a
	function, coroutine or generator.

*Counters*(_events_, inherit=False)
	_events_ is a string or a list of them. It has *enable*(), *disable*(),
	*reset*(), *read*(), *measure*(_fn_, \*_args_), *close*() and *names*, and
	closes at the end of a *with* block. *read*() returns a list of
	*Reading*(_name_, _value_, _enabled_ns_, _running_ns_).

*measure*(_events_, _fn_, \*_args_, inherit=False)
	Returns the list of counts of _fn_(\*_args_). They include the
	interpreter's work for the call.

*measure_until_full_read*(_events_, _fn_, \*_args_, inherit=False, max_tries=10)
	The same, repeated while the read is partial.

*Error*, *PartialRead*
	A failure raises *Error*. A partial read raises its subclass
	*PartialRead*, which holds the lists *counts*, *enabled_ns*, *running_ns*
	and *readings*.

# ENVIRONMENT

*GPUREC_LABELS*
	Set by the recorder, and read at a process's first label. The process must
	either share the recorder's network namespace, or have the same user and see
	the recorder in _/proc_. A process that *gpurec -p* attaches to sends no
	labels, unless *--ready-fd* told it how.

# LIMITS

A name is cut at 1,022 bytes. A recording takes 1,024 names each of counts, levels,
results and tags. A set of counters holds 256 events.

A result that keeps changing is written at growing intervals, and at the run's
end. If the recorder is killed, the log may hold an earlier value.

# EXAMPLES

*gpurec*(7) has a C program that counts one call. In Python:

```
faults, cpu_ns = gpurec.measure("page-faults,task-clock", sorted, rows)
```

# SEE ALSO

*gpurec*(1), *gpumark*(1), *gpusummary*(1), *perf_event_open*(2)
