gpuplot(1)

# NAME

gpuplot - draw a log as SVG or in a terminal

# SYNOPSIS

*gpuplot* [*-e* _GLOB_] [*-o* _FILE_.svg] [_OPTION_]... [_LOG_]...

# DESCRIPTION

*gpuplot* draws a log: as a chart of text in a terminal, and otherwise as SVG.

```
gpuplot -o night.svg last-night-nvidia-smi.csv
gpurec -- ./train | gpuplot
```

The SVG has no background, and reads on light and dark pages alike.

## Over time

The panels share one time axis. It shows the local time of day for ten minutes or
more of one run, or of rotated logs that follow one another. The GPU comes first,
starting with how busy its kernels kept it, if the log has launches. Streams of one
unit share a panel, unless one is so high that the others would look flat. A panel
starts at zero unless its values vary by less than a quarter.

A stream is drawn in the unit of its mean, so a counter shows its rate. Counts
from *gpumark*(1) show their running total. The line is the mean over each pixel's
time. The paler band around it spans the least and greatest value there, so no
spike is lost. A text chart has only the band. Gaps between readings are left
open. What the log says was lost is given as a warning.

Phases are shaded and named. Ranges, states, and the phases of each rank of a
merged log get a row each above the panels. Several runs are laid end to end.

## Several GPUs

Each quantity gets a panel, with a line for each GPU. If most GPUs agree, one that
does not is named, and drawn bold where it differs. To count, it must be missing,
or further from their median than a tenth of the panel's highest value, for an
unbroken 1/256 of the time. GPUs whose states agree share a row, as
*others.throttle*. In a text chart, GPUs that agree share a band too.

## Live

While a pipe is still being filled, a terminal shows its last three minutes and the
current phase. What the program prints goes on scrolling above the chart. At the
end, the chart of the whole run takes its place. Panels that do not fit are left
out, so choose with *-e*.

## By variant

A log with several runs that have a tag *variant*, as from *gpubench*(1), shows
distributions instead: a panel for each metric and workload, and in it a row for
each variant, with its runs, quartiles and median. The metrics are the results
and the primary metrics. Energy and event counts are drawn by their total, and
other streams by their mean. These axes do not start at zero; *gpucompare*(1)
says whether a difference is real.

# OPTIONS

*-e*, *--streams* _GLOB_[,_GLOB_]...
	Only these streams, or results. A name that matches nothing is an error.

*--view* *time*|*runs*
	Draw over time, or by variant, whatever the log holds. A run with no
	variant counts under its file's name.

*--overlay*
	Start every run at time zero, with a panel for each stream and a line for each
	run. A run is named by its variant or its file. Runs with the same name share
	a line: it shows their mean, and its band their spread.

*--fold-numbers*
	As in *gpusummary*(1).

*--format* *svg*|*text*
	The default is *text* for a terminal or a _FILE_ that ends in *.txt*, and
	*svg* otherwise. Text is drawn with Braille characters, or in ASCII if the
	locale is not UTF-8. Without colour (see *NO_COLOR*), each stream gets a
	panel of its own.

*--title* _TEXT_
	The default is the recorded command, or the file's name.

*--width* _N_
	Pixels of SVG, from 400 to 4,000 (default 880); or columns of text, from 40
	(default: the terminal's, or 80).

*--max-gap* _DURATION_
	Leave a gap where readings are further apart than this; see *gpurec*(7).

*-o*, *--output* _FILE_; *-h*, *--help*, *--version*
	As in every tool; see *gpurec*(7).

# LIMITS

It draws the first 256 streams and 12 rows of ranges, or 48 panels of 64 variants,
and warns of more. Neither memory nor the picture's size grows with a run's
length. Where several phases fall in one pixel, the one that fills most of it is
shown. With over 300 runs, 300 get a dot, evenly spaced in order of value.

# EXIT STATUS

0 done, 1 failed, 2 wrong usage, 3 the log is damaged or streams were left out,
and the rest was drawn.

# EXAMPLES

```
gpuplot --overlay -e gpu0.power before.gpr after.gpr
gpuplot -e 'gpu*' -o train.svg train.gpr
gpuplot -e wall,gpu0.energy -o ab.svg ab.gpr
```

Zoom in, or see one run of a benchmark:

```
gpureplay --start 20s --end 25s train.gpr | gpuplot
gpureplay --run 3 ab.gpr | gpuplot
```

# SEE ALSO

*gpurec*(7), *gpureplay*(1), *gpusummary*(1), *gpudump*(1) for Perfetto
