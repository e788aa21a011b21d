/* Dates and times of day, as tools and spreadsheets spell them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct date {
	bool has_day, has_time, has_zone;
	bool lacks_hour; /* 12:46.5, which is all that a spreadsheet shows of a precise time */
	bool may_swap;	 /* 01/02/2024, which is read with the month first */
	char order;	 /* 'd' or 'm', if it has one of them first and proves which */
	int year, month, day;
	int64_t time_ns; /* since midnight */
	int zone_s;	 /* east of UTC */
};

/* False if the text is anything but a date, a time of day or both. */
bool date_parse(const char *text, struct date *d);

/* Turns the dates of one file into stamps. All zeros is ready for use. */
struct calendar {
	char order; /* 'd' or 'm'; 0 while it is unknown */
	bool has_last;
	int64_t last_ns;
	int64_t quarter;      /* the latest quarter of an hour of local time, counted from 1 */
	int64_t offsets_s[2]; /* of local time then; they differ when the clocks go back */
};

enum date_outcome { DATE_GOOD, DATE_BAD, DATE_AMBIGUOUS };

/* Since the epoch; or, for a time with no day, since the midnight before the file's first. */
enum date_outcome calendar_stamp(struct calendar *c, struct date d, int64_t *stamp_ns);
/* The same for a local time that is given as if it were UTC. */
int64_t calendar_local_stamp(struct calendar *c, int64_t civil_ns);
