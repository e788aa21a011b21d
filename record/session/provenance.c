#include "record/session/provenance.h"

#include <string.h>
#include <sys/utsname.h>

#include "common/base/bytes.h"
#include "common/cli/cli.h"
#include "record/source/proc_text.h"

/* MPI's come first: mpirun inside a Slurm job leaves one SLURM_PROCID to all of a node's ranks. */
static const char *const rank_variables[] = { "OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
					      "MV2_COMM_WORLD_RANK", "SLURM_PROCID" };

static void describe_cpu(struct setup *setup)
{
	/* As x86, POWER and RISC-V have it. */
	static const char *const keys[] = { "\nmodel name", "\ncpu\t", "\nuarch" };
	char text[2048];

	text_read_at(setup->proc_fd, "cpuinfo", text, sizeof(text));
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		const char *line = strstr(text, keys[i]), *value = line ? strstr(line, ": ") : NULL;

		if (value) {
			setup_set_info(setup, "cpu", "%.*s", (int)strcspn(value + 2, "\n"),
				       value + 2);
			return;
		}
	}
}

void provenance_describe_machine(struct setup *setup)
{
	struct utsname system = { 0 };
	char boot_id[64];

	uname(&system);
	setup_set_info(setup, INFO_HOST, "%s", system.nodename);
	if (text_read_at(setup->proc_fd, "sys/kernel/random/boot_id", boot_id, sizeof(boot_id)) > 0)
		setup_set_info(setup, INFO_BOOT_ID, "%.*s", (int)strcspn(boot_id, "\n"), boot_id);
	setup_set_info(setup, "kernel", "%s %s %s", system.sysname, system.release, system.machine);
	describe_cpu(setup);
	setup_set_info(setup, "recorder.version", GPUREC_VERSION);
}

const char *provenance_rank(void)
{
	for (size_t i = 0; i < COUNT_OF(rank_variables); i++) {
		const char *rank = getenv(rank_variables[i]);

		if (rank && *rank && !rank[strspn(rank, "0123456789")])
			return rank;
	}
	return NULL;
}

void provenance_tag_rank(struct log_writer *log)
{
	const char *rank = provenance_rank();
	struct utsname system;

	if (rank && uname(&system) == 0) {
		log_set_tag(log, TAG_HOST, system.nodename);
		log_set_tag(log, TAG_RANK, rank);
	}
}

static const char *expansion(char letter, const char *host, struct error *err)
{
	const char *rank = provenance_rank();

	if (letter == 'h')
		return host;
	if (letter == '%')
		return "%";
	if (letter != 'r')
		error_set(err, STATUS_USAGE,
			  "-o: %% stands before h (the host), r (the rank) or %%");
	else if (!rank)
		error_set(
			err, STATUS_USAGE,
			"-o: %%r is the rank that mpirun, mpiexec or srun gives, and there is none");
	return letter == 'r' ? rank : NULL;
}

char *provenance_expand(const char *pattern, struct error *err)
{
	struct utsname system = { 0 };
	struct bytes name = { 0 };

	uname(&system);
	for (const char *at = pattern; *at; at++) {
		if (*at != '%') {
			bytes_add(&name, at, 1);
			continue;
		}

		const char *text = expansion(*++at, system.nodename, err);
		if (!text) {
			free(name.data);
			return NULL;
		}
		bytes_add(&name, text, strlen(text));
	}
	bytes_add(&name, "", 1);
	return (char *)name.data;
}
