#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/base/alloc.h"
#include "record/mp/line.h"
#include "tests/unit/unit.h"

TEST(lines_give_their_records)
{
	static const char *const cases[][2] = {
		{ "#MP:M:W:1700000000000001:61250\n", "reading W 1700000000000001000 61250;" },
		{ "step 3 #MP:M:loss:5:-0.25\r\n", "reading loss 5000 -0.25;" },
		{ "#MP:L:7:copy: host to device", "label copy: host to device 7000 0;" },
		{ "#MP:ERROR:no NVML#MP:M:C:2:1410", "warning no NVML 0 0;reading C 2000 1410;" },
		{ "#MP:M:W:1:61#MP:L:2:a", "malformed;label a 2000 0;" },
		{ "#MP:M:W:1:61step", "malformed;" },
		{ "#MP:M:W:1:", "malformed;" },
		{ "#MP:M::1:2", "malformed;" },
		{ "#MP:L:-1:a", "malformed;" },
		{ "#MP:L:99999999999999999:a", "malformed;" },
		{ "#MP:", "malformed;" },
		{ "#MP other output", "" },
	};
	static const char *const kinds[] = { "reading", "label", "warning" };

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char *line = xstrdup(cases[i][0]), seen[256] = "", value[NUMBER_TEXT_SIZE];
		struct mp_record r;
		size_t used = 0;

		for (char *at = mp_find(line); at; used = strlen(seen)) {
			at = mp_parse(at, &r);
			number_format(value, r.value);
			if (r.kind == MP_MALFORMED)
				snprintf(seen + used, sizeof(seen) - used, "malformed;");
			else
				snprintf(seen + used, sizeof(seen) - used, "%s %s %" PRId64 " %s;",
					 kinds[r.kind], r.text, r.wall_ns, value);
		}
		assert_string_equal(seen, cases[i][1]);
		free(line);
	}
}

TEST(names_give_their_streams)
{
	assert_string_equal(mp_stream("W").name, "power");
	assert_near(number_to_double(mp_stream("W").scale), 0.001, 1e-12);
	assert_int_equal(mp_stream("AC").kind, KIND_AMOUNT);
	assert_string_equal(mp_stream("loss").name, "loss");
	assert_int_equal(mp_stream("loss").kind, KIND_LEVEL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_give_their_records),
		cmocka_unit_test(names_give_their_streams),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
