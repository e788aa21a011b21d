gpusymdiff(1)

# NAME

gpusymdiff - name the GPU kernels or functions that changed between two builds

# SYNOPSIS

*gpusymdiff* [_OPTION_]... [_LOG_ | _A_ _B_ | _A_... *--vs* _B_...]

# DESCRIPTION

*gpusymdiff* compares two builds, kernel by kernel or function by function, and
says which changes are more than the noise between runs:

```
gpubench -K 'python old/train.py' 'python new/train.py' | gpusymdiff
gpubench -F 999 old/app new/app | gpusymdiff
```

The two sides are the variants of one _LOG_, or the files on each side of *--vs*.
The first is the _base_, and the second the _head_. Each run is one repeat; give 5
or more on each side. With only one side, its rows are listed by size.

A file may be a log, a trace of kernels from PyTorch, Nsight or rocprof, or
sample lines, folded stacks or the text of *perf script* (see *gpuimport*(1)).
Samples that have no names yet get them from *gpusymbolize*(1), which refuses a
program that was rebuilt since the recording.

Kernels are compared with *-K*, or if the input has no samples. If it has both,
a table shows both, and the other formats show the functions.

A row is judged by its weight (its time, or cycles) per run. Its share of the
total is not used, since that moves whenever any other row does. So both sides
must do the same job, and not merely run for the same time. For traces of
different lengths, use *--per*.

## Which runs are repeats

Each workload, and each rank of a job, is compared alone. The output is as
with *--by workload*, except that CSV has the column *workload* last. Runs that
share a round count once, as their mean.

A run is left out if it is damaged, has no launches, lost over 0.1% of them, or
never visits the range of *--per*, unless its side has no better run. There are no
verdicts unless both sides' runs ended alike; see *gpucompare*(1).

## The table of kernels

```
kernel                          base     head      diff  change  verdict    launches   each
(total)                      11.9 ms  17.1 ms  +5.23 ms  +43.9%  higher   281 to 365
GeluCUDAKernelImpl...         231 us            -231 us    gone  lower             4
tanh_kernel_cuda...                    208 us   +208 us     new  higher            4
CUDAFunctor_add...            279 us  1.67 ms  +1.39 ms   +500%  higher     16 to 36  +167%
```

Copies and fills count as kernels. The row *(total)* is the sum of all the
launches' times, or with *--by* of a group's. It is tested like the others, so
there is a verdict even where one kernel replaced another. *launches* is the
number of launches in a run, and *each* the change in the time of one. *unclear*
is short for *inconclusive*. Kernels that are gone or new are listed together.
Names are shortened but kept distinct, and a narrow terminal gets fewer columns;
CSV and JSON have everything.

Below the table, the total's change is split into the number of launches, the time
of each, and the kernels that went and came. Where a kernel changed in both number
and time, its change is split in proportion to the logarithms of the two ratios.

## Columns

*function*, *file*, *module*
	*[unknown]* stands for all of a module's code that has no name. A GPU kernel's
	demangled name is its *function*, and it has no file or module.

*base_weight*, *head_weight*
	Sums over a side's runs: nanoseconds on the GPU or of *cpu-clock*, cycles,
	or whatever the samples weigh.

*base_share_pct*, *head_share_pct*, *share_delta_pp*
	Shares of the side's weight, after *--where* and within a *--by* value.

*base_per_run*, *head_per_run*, *change_pct*
	The mean weight in a run, and its change. The change is empty for a
	function that only the head has.

*ci_low_pct*, *ci_high_pct*
	The change's 95% interval, for that row taken alone.

*p_value*
	Corrected for the number of rows, so it can be large where the interval
	excludes zero.

*verdict*
	*same* if the interval lies inside the tolerance; else *higher* or *lower*
	if *p_value* is at most 0.05; else *inconclusive*, as for every function
	with under 10 samples in all. With one run on a side, or under 5 for
	kernels, it is empty, and the rows are only ranked.

*base_launches*, *head_launches*, *base_each*, *head_each*
	Only for kernels: the mean number of launches in a run, and the mean
	nanoseconds of one.

With one side, only the base's columns are filled, and JSON's *head* is null.

JSON has these as *rows*. Its *base* and *head* hold *name*, *runs*,
*total_weight*, *unresolved_weight*, *unfiltered_weight* and *lost_samples*. Its
*groups* hold each *--by* value with *base_weight*, *head_weight*, *base_runs*
and *head_runs*. *event*, *attribute*, *where* and *by* say what was compared. For
kernels there is also *per*, and a side has *lost_launches*, *visits* to that
range, and *matched_pct*, the share of its time in kernels that both sides have.

## A kernel's identity

Launches are of one kernel if they have the same qualified name and template
arguments. These make no difference:

- mangling, the return type, and a final *.kd*;
- parameters, unless one run launches overloads;
- how a tool spells a template argument, as *(int)7* or *7*;
- the serial number that ends a name from a compiler such as Inductor or XLA. A
  row that holds several is shown as *triton\_poi\_fused\_add\_#*.

## A function's identity

Frames are one function if they have the same qualified name, source file and
module. So two static functions of one name are two rows, as are two instances
of a template, while a compiler's clones are one. These make no difference:

- the program's name, or a library's version;
- the folder that the build was in;
- parameters, unless the function has overloads;
- the name of a file, if it holds *main*; or if the sides share no source file,
  and it has two functions in common with a file of the other side.

Where one side lacks a module's debug information or symbols, both sides are
compared without them, with a warning.

Profilers and JITs put things in a frame's name that change between runs or
builds. These make no difference either, unless *--exact-names* is given:

- line numbers and offsets, as from py-spy, rbspy, V8 and pprof;
- the JIT's tier, as in *\_[j]*, *JS:\** or *[OptimizedTier1]*;
- addresses and serial numbers in generated names, as in *$$Lambda$14/0x7f00*.

## The test for kernels

Every launch is recorded, so only the runs tell of noise. Launches within a run
are not repeats.

. y is the logarithm of a kernel's total time in a run, and v is its variance
  within the sides, or that of the differences where all rounds are paired.
. A prior is fitted to all kernels' v as in limma, and is worth at most 10 degrees
  of freedom. It may raise a v and never lowers one, as some kernels are erratic.
. The means of y are compared by a t test, with Holm's correction over all rows.
. A kernel that some runs lack is tested by rank. One that is in every run of one
  side and in none of the other is *higher* or *lower* outright.
. A change within the tolerance is never *higher* or *lower*: a kernel moves by
  some tenths of a percent when its neighbours change.

With under 5 runs a side there are no verdicts, because an autotuner that picks
one of two kernels at random would raise too many false alarms.

## The test for functions

A function's count in a run is its weight divided by the mean weight of a sample.
A folded stack's weight is taken as a count, unless weights are typically over
100,000, which are sums of periods.

. y = 2 sqrt(count + 3/8), and v is the variance of y within the sides.
. v is expected to follow 1 + c x the mean count, with c fitted to all rows.
. Each v is moved toward that trend by a prior, fitted and capped as for kernels.
. The means of y are compared as for kernels.
. No p-value is lower than that of an exact binomial test of the two sides'
  counts.

With one build on both sides, either test flags something in at most about 1 diff of 20.
It assumes that the runs are interleaved, as *gpubench*(1) does it: a machine
that got slower between two batches makes every function higher.

# OPTIONS

*--vs*
	Separates the base's files from the head's. All the runs of a side's files are
	its repeats. Two files need no *--vs*.

*-K*, *--kernels*
	Compare the kernels, even if the input has samples too.

*--per* _RANGE_
	Keep the launches that belong to the range or phase, which may be a glob, and
	give every figure for one visit to it. A range inside another that matches is
	part of the same visit. It implies *-K*. *gpurec*(7) says which launches
	belong to a range.

	If several ranks visit the range, the figures are for one rank's visit. With
	*--by device* or *--where device=*..., only the visits of the threads that
	launched on those devices count.

*--base-obj* _ELF_, *--head-obj* _ELF_
	That side's binary, for sample lines or if it has moved. They may be
	repeated.

*--debug-dir* _DIR_
	Look for separate debug files here too.

*--where* _TEST_
	Keep the samples or launches whose tag passes a test, as in *'lod<=8'*; see
	*gpureplay*(1). A tag of runs, such as *variant*, *rank* or *round*, keeps or
	drops whole runs. Up to 32 may be given, and all must pass.

	Recorded samples have the tag *phase*. Launches have *phase*, *range*, *op*
	(as *aten::mm*), *device* (as *gpu0*) and *kind* (*kernel*, *copy* or *fill*). A
	launch may be in several ranges: *range=a* keeps it if one is _a_, and
	*range!=a* if none is.

*--by* _TAG_
	Compare within each value of the tag, which becomes the first column. With
	*range*, a launch counts in each of its ranges. With *op*, operators compare
	even where their kernels' names differ, as on two makes of GPU.

*--fold-numbers*
	As in *gpusummary*(1). *--per* and *--where* then take the folded name, such
	as *step #*.

*--exact-names*
	Keep frames and kernels apart that differ in a line number, a JIT's tier, an
	address or a serial number, or only in spelling.

*-e*, *--event* _EVENT_
	Use this event's samples. Events are never added together: by default the
	first is used, and a warning names the others. On a hybrid CPU,
	*cpu_core/cycles/* and *cpu_atom/cycles/* are the one event *cycles*, unless
	_EVENT_ names one of them.

*--attribute* *innermost*|*enclosing*|*inclusive*
	Give a sample to the innermost function, even an inlined one (the default); to
	the function that it was inlined into; or once to each function on its stack,
	which needs a recording with *-g* to include the callers. It has no effect on
	kernels.

*--sort* *change*|*share*
	By default, significant changes come first, and rows are then ordered by the
	size of the change in weight per run. *share* orders by the size of the
	share's change.

*--top* _N_
	Show the first _N_ rows of each *--by* value, and every significant change.
	The default in a table or Markdown is 15, or 6 for groups of kernels.
	Otherwise it is 0, which shows all.

*--tolerance* _PCT_
	A change within this is *same*. The default is 1.

*--fail-above* _PCT_
	Exit 4 if a row is *higher* by more than _PCT_, or is new and *higher*. A new
	kernel counts only if its group's total is *higher* too. Exit 1 if there are too
	few runs or samples to judge, or the sides did not end alike. If the input has
	both functions and kernels, both are judged, in any format.

*--format* *table*|*csv*|*json*|*markdown*|*svg*
	The default is a table on a terminal, *svg* for a _FILE_ that ends in .svg,
	and otherwise CSV. *markdown* suits a pull request.

	*svg* is a differential flame graph. A box is red if its function is *higher*
	and grew at that place, blue for the opposite, and otherwise grey. Each stack
	is as wide as its weight per run on the heavier side, so code that has
	vanished shows too. A box's tooltip has its figures. A kernel is stacked on
	its operator, its ranges and its phase. Boxes that have no verdict (those, and
	kernels with too few runs) get a pale colour for a change of over 5%. One side
	alone gives a plain flame graph.

*-o*, *--output* _FILE_; *--verbatim*; *-h*, *--help*, *--version*
	As in every tool; see *gpurec*(7).

# EXIT STATUS

0 done; 1 failed, as when a binary does not match or nothing passes *--where*;
2 wrong usage; 3 a log is damaged, a run was left out or a sampled file is
missing, and the rest was compared; 4 *--fail-above* tripped.

# LIMITS

Memory grows with the distinct addresses in each run, or the distinct stacks for
*inclusive* and *svg*, and not with the number of samples or launches.

# EXAMPLES

```
gpusymdiff --per ProfilerStep before.json.gz after.json.gz
gpusymdiff --by op h100.json.gz mi300.json.gz
gpusymdiff -o kernels.svg report.sqlite
gpusymdiff --by phase --format markdown --fail-above 10 ab.gpr
gpubench -F 999 -g old/app new/app | gpusymdiff -o change.svg
```

# SEE ALSO

*gpubench*(1), *gpusymbolize*(1), *gpuimport*(1), *gpucompare*(1)
