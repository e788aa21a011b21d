/* The address spaces of sampled processes, and the identity of their files. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/io.h"
#include "record/source/sampling/address_maps.h"
#include "record/source/sampling/jit_map.h"
#include "record/source/sampling/kernel_symbols.h"
#include "tests/unit/unit.h"

/* Above any real pid, so that nothing comes from /proc. */
enum { PARENT = 5000000, CHILD };

static int discard(void *context, const void *data, size_t size, struct error *err)
{
	(void)context, (void)data, (void)size, (void)err;
	return 0;
}

static void map(struct spaces *s, uint32_t pid, uint64_t start, uint64_t size)
{
	spaces_map(s, pid, &(struct code_mapping){ start, size, .path = "/a", .build_id = "01" });
}

/* The log numbers mappings in the order in which they are first sampled. */
static uint32_t mapping_at(struct spaces *s, uint32_t pid, uint64_t address)
{
	bool is_generated;

	return spaces_find(s, pid, address, &is_generated);
}

TEST(addresses_follow_maps_forks_and_execs)
{
	struct log_writer *log = log_writer_new(discard, NULL);
	struct identity_cache cache = { 0 };
	struct spaces *s = spaces_new(log, &cache);

	log_begin_run(log, 0, 0);
	spaces_exec(s, PARENT);
	map(s, PARENT, 100, 100);
	map(s, PARENT, 300, 100);
	assert_int_equal(mapping_at(s, PARENT, 399), 1);
	assert_int_equal(mapping_at(s, PARENT, 100), 2);
	assert_int_equal(mapping_at(s, PARENT, 99), 0);
	assert_int_equal(mapping_at(s, PARENT, 200), 0);

	spaces_fork(s, PARENT, CHILD);
	map(s, CHILD, 120, 10);
	map(s, CHILD, 190, 120);
	const uint64_t expected[][2] = { { 119, 2 }, { 120, 3 }, { 129, 3 }, { 130, 2 }, { 189, 2 },
					 { 190, 4 }, { 309, 4 }, { 310, 1 }, { 400, 0 } };
	for (size_t i = 0; i < COUNT_OF(expected); i++)
		assert_int_equal(mapping_at(s, CHILD, expected[i][0]), expected[i][1]);
	map(s, CHILD, 50, 500);
	assert_int_equal(mapping_at(s, CHILD, 125), 5);
	spaces_exec(s, CHILD);
	assert_int_equal(mapping_at(s, CHILD, 125), 0);

	/* A thread is no new process, and may outlive the first; but the dead are not kept for
	 * ever. */
	spaces_fork(s, PARENT, PARENT);
	spaces_exit(s, PARENT);
	assert_int_equal(mapping_at(s, PARENT, 125), 2);
	for (uint32_t pid = CHILD; pid < CHILD + 1000; pid++)
		spaces_exit(s, pid);
	assert_int_equal(mapping_at(s, PARENT, 125), 0);

	/* This process was never announced. */
	assert_int_equal(mapping_at(s, (uint32_t)getpid(), (uintptr_t)discard), 6);
	spaces_free(s);
	identity_cache_clear(&cache);
	log_writer_free(log);
}

TEST(a_file_without_a_build_id_is_hashed_unless_it_has_changed)
{
	struct identity_cache cache = { 0 };
	struct error err;
	struct stat st;
	char path[64];
	int fd = temp_file_open(&err);

	assert_int_equal(write_all(fd, "123456789", 9), 0);
	assert_int_equal(futimens(fd, (struct timespec[]){ { .tv_nsec = 50 }, { .tv_nsec = 50 } }),
			 0);
	assert_int_equal(fstat(fd, &st), 0);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	/* The check value of CRC-32. */
	assert_string_equal(identity_of_file(&cache, path, st.st_ino, 60), "crc32:cbf43926");
	assert_null(identity_of_file(&cache, path, st.st_ino + 1, 60));
	assert_null(identity_of_file(&cache, path, st.st_ino, st.st_mtim.tv_nsec - 1));
	identity_cache_clear(&cache);
	close(fd);
}

static void put_text(int fd, const char *text)
{
	assert_int_equal(write_all(fd, text, strlen(text)), 0);
}

TEST(a_kernel_function_lasts_until_the_next_symbol)
{
	struct kernel_symbols k = { 0 };
	struct error err;
	int fd = temp_file_open(&err);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);

	put_text(fd, "0000000000000000 T hidden\n0000000000900000 t in_module\t[nvidia]\n"
		     "0000000000001000 T read\n0000000000001100 D table\n");
	kernel_symbols_read(&k, path);
	assert_null(kernel_symbols_find(&k, 0xfff));
	assert_string_equal(kernel_symbols_find(&k, 0x10ff), "read");
	assert_null(kernel_symbols_find(&k, 0x1100));
	assert_string_equal(kernel_symbols_find(&k, 0x900010), "in_module");
	assert_null(kernel_symbols_find(&k, 0xa00000));
	kernel_symbols_free(&k);
	close(fd);
}

TEST(a_jit_map_is_read_as_it_grows_unless_it_is_stale)
{
	AUTO_FREE char *path = xasprintf("/tmp/perf-%d.map", getpid());
	struct jit_map *m = jit_map_new((uint32_t)getpid(), 0);
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, 0600);

	put_text(fd, "100 10 JS:~old a.js:1\n0x0110 0x0010 int A.b(int)\n108 4 JS:*ne");
	assert_int_equal(futimens(fd, (struct timespec[]){ { .tv_sec = 1 }, { .tv_sec = 1 } }), 0);
	jit_map_update(m);
	assert_null(jit_map_find(m, 0x100));

	assert_int_equal(futimens(fd, NULL), 0);
	jit_map_update(m);
	assert_string_equal(jit_map_find(m, 0x108), "JS:~old a.js:1");
	put_text(fd, "w\n");
	jit_map_update(m);
	unlink(path);
	assert_null(jit_map_find(m, 0x100));
	assert_string_equal(jit_map_find(m, 0x108), "JS:*new");
	assert_string_equal(jit_map_find(m, 0x11f), "int A.b(int)");
	assert_null(jit_map_find(m, 0x120));
	jit_map_free(m);
	close(fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(addresses_follow_maps_forks_and_execs),
		cmocka_unit_test(a_file_without_a_build_id_is_hashed_unless_it_has_changed),
		cmocka_unit_test(a_kernel_function_lasts_until_the_next_symbol),
		cmocka_unit_test(a_jit_map_is_read_as_it_grows_unless_it_is_stale),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
