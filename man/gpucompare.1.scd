gpucompare(1)

# NAME

gpucompare - changes between variants, with intervals and verdicts

# SYNOPSIS

*gpucompare* [_OPTION_]... [_LOG_]

*gpucompare* [_OPTION_]... _A_ _B_...

*gpucompare* [_OPTION_]... _A_... *--vs* _B_...

# DESCRIPTION

*gpucompare* says whether a change is real. It compares every variant with the
first, for each workload, phase and metric:

```
$ gpubench -n old old/app -n new new/app | gpucompare
old -> new: medians of 20 rounds
metric        old       new  change    95% interval  verdict
wall     41.21 ms  43.09 ms   +4.6%  +3.9% to +5.2%  slower
cpu      40.87 ms  42.71 ms   +4.5%  +4.0% to +5.0%  higher
max_rss  12.5 MiB  12.5 MiB      0%  -0.2% to +0.2%  same
```

The verdict is *same* if the interval lies within *--tolerance*, else *higher* or
*lower* if the change is significant at 5%, else *inconclusive*. For a duration, a
table says *slower* or *faster*. The change is estimated from all the runs (see
*METHODS*), so it need not be the ratio of the two medians.

Past 20 rows, a table shows the primary metrics, the significant changes, and
other rows as far as they fit. With several workloads, it ends with the geometric
mean of the primary metric. On a narrow terminal it drops the interval and then
the medians, and shortens names. Notes say what was left out or is in doubt; with
CSV and JSON they go to standard error. A lone variant is described, not compared.

One run a side, as with two single recordings, cannot give a verdict. The table
then shows every change that is over the tolerance.

A verdict is about the typical run. A primary metric gets a note if one side has
most of the outliers: runs that are over 10%, and over ten median absolute
deviations, from their median.

A figure that rests on a run which lost readings, counts, results, launches or labels is
marked *(lossy)*, and a note says what was lost. Lost labels mark every phase and
range. A derived figure or a geometric mean has the marks of its parts.

## Variants and workloads

With one file, a run's variant is its *variant* tag. Without that tag, it is the
file that the run was imported from, or its command; if an imported file holds
several commands, each is a variant.

With several files, each is a variant. With *--vs*, the files before it are one
variant, and those after it the other. If such a side holds several variants, they
count as workloads, so that two saved benchmarks are compared command by command.
Each rank of a job is a workload too.

A workload, phase or metric that one side lacks is named in a note, as is a
metric whose unit differs. A run that is damaged, or still being recorded, is
left out.

A command that fails does not do the same work as one that succeeds. So a workload
gets a verdict only if its runs _ended alike_ on both sides. Either none failed,
or both sides have the same highest exit status, and failure rates within 25
percentage points. Otherwise its rows have no interval and are *inconclusive*
(*runs failed* in a table). If all of a side's runs failed, no change is given
either.

## Metrics

The metrics are the results, the *total* of energy and of counts (*task-clock* is
one), the *mean* of other streams, and what is derived. A phase's or range's
duration is its *wall*. States are not compared.

The _primary_ metric is the one that matters most: it is tested alone,
and *--fail-above* judges it. It is the first *--metric*, else what *gpubench*(1)
named in the log, else *wall*, and is taken over the whole run. A glob makes each
match primary. Where the log's primary metrics are streams, as with
*gpubench --driver*, the peak of each engine is compared beside its mean.

# OPTIONS

*--metric* _METRIC_[,_METRIC_]...
	Compare only these. Each is a name or glob, alone or in *mean()*,
	*total()*, *min()* or *max()*. It may be repeated.

*-e*, *--streams* _GLOB_[,_GLOB_]...
	Compare only these streams and results. A result that is the primary metric
	stays.

*--derive* _NAME_=_EXPR_
	Compare this figure too; see *gpusummary*(1). It may be repeated.

*--fold-numbers*; *--max-gap* _DURATION_
	As in *gpusummary*(1).

*--baseline* _NAME_
	Compare the other variants with this one.

*--pair* _A_,_B_
	Compare only _B_ with _A_. It may be repeated.

*--vs*
	Separates the baseline's files from the candidate's.

*--method* *hl*|*bootstrap*
	See *METHODS*. The default is *hl*.

*--seed* _N_
	The seed of the bootstrap's draws. The default is 0.

*--tolerance* _PCT_
	The largest change that is still *same*. The default is 1.

*--fail-above* _PCT_
	Exit 4 if a primary metric is significantly worse, by an estimate above
	_PCT_; see *THE GATE*.

*--higher-is-better* _GLOB_[,_GLOB_]...
	These metrics are worse when they fall. All others are worse when they
	rise.

*--format* *table*|*csv*|*json*|*markdown*
	The default is a table on a terminal, and CSV otherwise.

*--all*
	In a table, show every row, and each variant's median, mean, extremes,
	95th percentile and median absolute deviation of the primary metrics.

*-o*, *--output* _FILE_; *--verbatim*; *-h*, *--help*, *--version*
	As in every tool; see *gpurec*(7).

# METHODS

Runs are paired by their *round* tag within one benchmark, which cancels drift. A
round that one side lacks is left out, and repeats within a round count once, as
their median. If most runs of the side with fewer runs have no partner, the sides
are taken as independent. A drift in the machine can then pass for a change in the
program.

*hl*
	The Hodges-Lehmann estimate on log ratios, with the Wilcoxon signed-rank
	interval, or the Mann-Whitney interval for independent runs. Both are
	exact, with ties too, up to 200 pairs or 50 runs a side; beyond that they
	use the normal approximation. Zero differences are ranked, as Pratt does.
	An interval takes 6 pairs, or about 4 runs a side.

*bootstrap*
	The ratio of the medians, with the 2.5% and 97.5% quantiles of 5,000
	draws, of the same rounds on both sides. An interval takes 6 pairs, or 5
	runs a side. Its p-value is never below the least that *hl* could give.

With fewer runs there is a change but no interval, and the verdict is
*inconclusive*. Where values are zero or negative, differences stand in for
ratios, as a percentage of the baseline's median. If that is zero, a change has
no percentage, and is above any limit.

Each primary metric is tested alone. The p-values of all other rows of a
workload and pair of variants are corrected together by Holm's method; their
intervals are not. So with _n_ rounds, none of those rows can be significant if
there are more than 2^_n_/40 of them (at most 125 for *bootstrap*). Verdicts are
not corrected for the number of workloads, so among many, expect one in 20 to be
significant by chance. The gate is corrected.

# THE GATE

The gated rows are the primary metrics of every workload and pair of variants. A
row trips *--fail-above* if it is significantly worse by more than the limit, and
stays significant after Holm's correction for all gated rows.

With six rounds, a rank test could never pass that correction. So, whatever the
method, the gate takes the lower p-value of two: the rank test's, and that of a t
test on the log ratios. For independent runs the t test is Welch's, and is used
only if they are too few for the rank test. The message names the test, and a note
names the rows that would have tripped but for the correction.

In 200 simulated benchmarks of 80 unchanged workloads, with 20 rounds and 15%
noise, *--fail-above 5* tripped in 5. With one workload 50% slower, it tripped in
100 of 100.

If nothing trips the gate, but something could not be judged, the status is 1.
That is so when:

- a primary metric has too few runs, is on one side only, or lost counts,
  results or launches;
- a workload's runs did not end alike;
- the share of runs that lack a primary metric is over 25 percentage points
  higher in the candidate;
- in most rounds the candidate has several runs that differ over twofold, and so
  are no repeats;
- the candidate's file is cut short and lacks a workload;
- two variants share no workload.

A workload that was added or removed only gets a note.

# OUTPUT

```
workload,phase,metric,stat,unit,baseline,candidate,n,baseline_median,
candidate_median,change_pct,ci_low_pct,ci_high_pct,p_value,verdict,
primary,paired,baseline_n,candidate_n,change,ci_low,ci_high,note
```

The whole run is the phase *(all)*. *stat* is *value* for a result, a duration or
a derived figure. *n* is the number of pairs or, for independent runs, the lower
of the two sides' counts. *p_value* is the one that the verdict used. *change*,
*ci_low* and *ci_high* are in the metric's unit. *note* says what was lost, if
anything.

JSON has these as *rows*. Its *variants* give, for each workload, phase, metric
and variant, the *samples* with their *rounds*, and *n*, *median*, *mean*,
*min*, *max*, *p95*, *mad_pct* and *note*. It also has *geometric_means*, *method*,
*tolerance_pct* and *notes*.

# OTHER TOOLS' FILES

*hyperfine --export-json*
	Each command is a variant. With several commands and *-L* or *-P*, the
	parameters are the workload. Version 1 gives only *wall*: its CPU times
	are means, and its memory is the peak of all commands so far.

	With one command and several parameters, one of them is the variant: one
	in the program's name, else one whose values are words, else the first
	*-L*. A *--reference* has no parameters, so it is not compared with a
	matrix.

Google Benchmark's JSON
	Each repetition is a run, so use *--benchmark_repetitions*. A benchmark's
	name is the workload, its times are *wall* and *cpu*, and its counters
	are results. Aggregates and skipped runs are left out, and a run that
	failed has no figures. A second benchmark of one name is _NAME_*#2*.

pytest-benchmark's JSON
	Each round is a run, and the test's full name is the workload. A file
	from *--benchmark-save* without *--benchmark-save-data* has no rounds, so
	each test is one run, its median; put several such files around *--vs*.

*perf stat*
	Each set of totals is a run, so repeat *perf stat --append -o* _FILE_.
	With *-r* it keeps only means, which count as one run. A crash shows only
	on *perf*'s standard error, so *2>>* _FILE_ is safer: the run has then failed.

A CSV of runs
	It has a *variant* column, and may have *workload*, *round* and *position*.
	Other numbers are results, with a unit as in *wall [ms]*; other text becomes
	tags. With *gpuimport --time* or *--interval*, its rows are readings instead.
	A column such as *exit_code* is the exit status. A run has also failed if its
	*wall* is -1 or a word such as *timeout*, if its *status* is such as *failed* or
	137, or if its *success* is *false*. Runs are grouped only by *variant* and *workload*,
	so another column that looks like a setting gets a warning.

A JSON file that a crash cut short gives the results before the cut.

# LIMITS

Every run's figures are kept in memory, up to 20 million (runs x phases x
metrics). Readings are not. A run may have as many names of phases and ranges as
in *gpusummary*(1). Past either limit, later names are left out, with a warning;
*--fold-numbers* is the usual cure.

# EXIT STATUS

0 done, 1 failed or nothing to compare, 2 wrong usage, 3 the log is damaged or
past a limit, and the rest was compared, 4 the gate tripped.

# EXAMPLES

```
gpucompare --metric gpu0.energy --metric 'max(gpu0.power)' ab.gpr
gpucompare --derive 'j_per_token=total(gpu0.energy)/tokens' ab.gpr
gpucompare --metric fps --higher-is-better fps --fail-above 3 runs.csv
gpucompare --format markdown before.json after.json
```

# SEE ALSO

*gpurec*(7), *gpubench*(1), *gpuimport*(1), *gpusummary*(1), *gpusymdiff*(1)
