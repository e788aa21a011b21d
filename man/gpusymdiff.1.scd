gpusymdiff(1)

# NAME

gpusymdiff - name the functions that changed between two builds

# SYNOPSIS

*gpusymdiff* [_OPTION_]... [_LOG_ | _A_ _B_ | _A_... *--vs* _B_...]

# DESCRIPTION

*gpusymdiff* compares the samples of two builds, function by function, and says
which changes are more than the noise between runs. The two sides are the
variants of one _LOG_ from *gpubench -F*, or files on each side of *--vs*. The
first is the base, and the second the head. Each run is one replicate; give 5 or
more on each side.

A file may be a log, or sample lines, folded stacks or the text of *perf script*
(see *gpuimport*(1)). What has no names yet gets them from *gpusymbolize*(1),
which refuses a program that was rebuilt since the recording.

A function is judged by its weight per run and not by its share, which moves
whenever any other function does. So both sides must do the same job, and not
merely run for the same time.

Runs of different workloads are never replicates of each other: each workload is
compared alone, as with *--by workload*, except that CSV has the column *workload*
last. A damaged run is left out if its side has a whole one.

## Columns

*function*, *file*, *module*
	*[unknown]* is what nothing names in a module. The kernel is one row.

*base_weight*, *head_weight*
	Sums over a side's runs: nanoseconds of *cpu-clock*, cycles, or whatever
	the samples weigh.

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
	with under 10 samples in all. With one run on a side it is empty, and the
	rows are only ranked.

JSON has these as *rows*. Its *base* and *head* hold *name*, *runs*,
*total_weight*, *unresolved_weight*, *unfiltered_weight* and *lost_samples*. Its
*groups* hold each *--by* value with *base_weight*, *head_weight*, *base_runs*
and *head_runs*. *event*, *attribute*, *where* and *by* say what was compared.

## A function's identity

Frames are one function if they have the same qualified name, source file and
module. So two static functions of one name are two rows, as are two instances
of a template, while a compiler's clones are one. These make no difference:

- the program's name, or a library's version;
- the folder that the build was in;
- parameters, unless the function has overloads;
- the name of a file, if it holds *main*, or two of the same functions where
  the sides share no source file.

Where one side lacks a module's debug information or symbols, both sides are
compared without them, with a warning.

## The test

A function's count in a run is its weight divided by the mean weight of a sample.
A folded stack's weight is taken as a count, unless weights are typically over
100,000, which are sums of periods.

. y = 2 sqrt(count + 3/8), and v is the variance of y within the sides.
. v is expected to follow 1 + c x the mean count, with c fitted to all rows.
. Each v is moved toward that trend by a prior that is fitted as in limma, and is
  worth at most 10 degrees of freedom.
. The means of y are compared by a t test, with Holm's correction over all rows.
. No p-value is lower than that of an exact binomial test of the two sides' counts.

With one build on both sides, that flags something in at most about 1 diff of 20.
It assumes that the runs are interleaved, as *gpubench*(1) does it: a machine
that got slower between two batches makes every function higher.

# OPTIONS

*--vs*
	Parts the base's files from the head's.

*--base-obj* _ELF_, *--head-obj* _ELF_
	That side's binary, for sample lines or if it has moved. They may be
	repeated.

*--debug-dir* _DIR_
	Look for separate debug files here too.

*--where* _TEST_
	Keep the samples whose tag passes: _TAG_, one of *=* *!=* *<* *<=* *>* *>=*,
	and a value. Numbers compare as numbers. A missing tag passes only *!=*. A
	tag of runs, such as *variant* or *round*, keeps or drops whole runs. Up to
	32 may be given, and all must pass.

*--by* _TAG_
	Compare within each value of the tag, which becomes the first column.
	Recorded samples have the tag *phase*.

*-e*, *--event* _EVENT_
	Use this event's samples. Events are never added together: by default the
	first is used, and a warning names the others.

*--attribute* *innermost*|*enclosing*|*inclusive*
	Give a sample to the innermost function, even an inlined one (the default);
	to the function that this was inlined into; or once to each function on its
	stack, which needs a recording with *-g* to include the callers.

*--sort* *change*|*share*
	By default real changes come first, and then the size of the change in
	weight per run decides. *share* orders by the size of the share's change.

*--top* _N_
	Show the first _N_ rows of each *--by* value, and every real change. The
	default is 15 in a table or Markdown, and otherwise 0, which shows all.

*--tolerance* _PCT_
	A change within this is *same*. The default is 1.

*--fail-above* _PCT_
	Exit 4 if a function is *higher* by more than _PCT_, or is new and *higher*.
	Exit 1 if there are too few runs or samples to judge.

*--format* *table*|*csv*|*json*|*markdown*|*svg*
	The default is a table on a terminal, *svg* for a _FILE_ that ends in .svg,
	and otherwise CSV. *markdown* suits a pull request.

	*svg* is a differential flame graph. A box is red if its function is
	*higher* and grew at that place, blue for the opposite, and otherwise grey.
	Each stack is as wide as its weight per run on the heavier side, so code
	that has vanished shows too. A box's tooltip has its figures.

*--verbatim*
	Put no *'* before CSV text that starts with *=*, *+*, *-* or *@*.

*-o*, *--output* _FILE_
	Write to _FILE_.

*-h*, *--help*, *--version*
	Show a summary of the options, or the version.

# EXIT STATUS

0 done; 1 failed, as when a binary does not match or no samples pass *--where*;
2 wrong usage; 3 a log is damaged or a sampled file is missing, and the rest was
compared; 4 *--fail-above* tripped.

# LIMITS

Memory grows with the distinct addresses in each run, or the distinct stacks for
*inclusive* and *svg*, and not with the number of samples.

# EXAMPLES

```
gpubench -F 999 -o ab.gpr old/app new/app && gpusymdiff ab.gpr
gpusymdiff --by phase --format markdown --fail-above 10 ab.gpr
gpubench -F 999 -g old/app new/app | gpusymdiff -o change.svg
gpusymdiff --base-obj old/app --head-obj new/app --where 'lod<=8' \\
	old-r*.log --vs new-r*.log
```

# SEE ALSO

*gpubench*(1), *gpusymbolize*(1), *gpuimport*(1), *gpucompare*(1)
