/*
 * Nsight Systems' export to SQLite. Only the tables named here are read: the others hold such
 * things as the program's environment.
 */
#include "record/import/kernels/database.h"
#include "record/import/kernels/trace.h"

#define ACTIVITY "CUPTI_ACTIVITY_KIND_"
/* What a .nsys-rep or .qdrep file starts with. */
#define REPORT_SIGNATURE "NVIDIA Tegra Profiler Report"
#define COLUMNS(...) ((const char *const[]){ __VA_ARGS__, NULL })

enum { NVTX_MARK = 34, NVTX_PUSH_POP = 59, NVTX_START_END = 60, NVTX_DOMAIN = 75 };

struct nsys {
	struct trace trace;
	struct database db;
	enum launch_kind kind; /* of the table being read */
	const char *nameless;  /* what to call its kernels if it has no names */
	size_t launch_rows;
	struct names domain_keys;
	ARRAY(char *) domains;
	struct names gpu_keys; /* a process, and its own number for a device */
	ARRAY(uint32_t) gpus;  /* the machine's number for each */
	bool numbers_clash;    /* one number means different GPUs in two processes */
};

#define ANY_PROCESS UINT32_MAX

/* A global id has 24 bits for the thread, and above them 24 for the process. */
static struct trace_thread thread_at(sqlite3_stmt *row, int column)
{
	uint64_t id = (uint64_t)sqlite3_column_int64(row, column);

	return (struct trace_thread){ id >> 24 & 0xffffff, id & 0xffffff };
}

static bool is_null(sqlite3_stmt *row, int column)
{
	return sqlite3_column_type(row, column) == SQLITE_NULL;
}

static int64_t time_at(sqlite3_stmt *row, int column)
{
	return is_null(row, column) ? TRACE_NO_TIME : sqlite3_column_int64(row, column);
}

static uint32_t id_at(sqlite3_stmt *row, int column)
{
	uint64_t id = (uint64_t)sqlite3_column_int64(row, column);

	return id ? trace_id(id) : 0;
}

static uint32_t number_at(sqlite3_stmt *row, int column)
{
	return (uint32_t)sqlite3_column_int64(row, column);
}

static const char *text_at(sqlite3_stmt *row, int column)
{
	const unsigned char *text = sqlite3_column_text(row, column);

	return text ? (const char *)text : "";
}

/* Gives the GPU that was known for this process and number, or else the new one. */
static uint32_t add_gpu(struct nsys *n, uint32_t process, uint32_t number, uint32_t gpu)
{
	uint32_t key[] = { process, number };
	size_t index = names_add_bytes(&n->gpu_keys, key, sizeof(key));

	if (index == n->gpus.count)
		*ARRAY_ADD(n->gpus) = gpu;
	return n->gpus.items[index];
}

static void take_cuda_device(void *nsys, sqlite3_stmt *row)
{
	struct nsys *n = nsys;
	uint32_t number = number_at(row, 1), gpu = number_at(row, 2);

	add_gpu(n, number_at(row, 0), number, gpu);
	n->numbers_clash |= add_gpu(n, ANY_PROCESS, number, gpu) != gpu;
}

/* Under CUDA_VISIBLE_DEVICES, each rank of a job may call its own GPU device 0. */
static uint32_t device_of(struct nsys *n, uint32_t process, uint32_t number)
{
	return n->numbers_clash ? add_gpu(n, process, number, number) : number;
}

static const char *const launch_columns[] = { "start",	  "end",	   "deviceId",
					      "streamId", "correlationId", "globalPid",
					      "bytes",	  "copyKind",	   "registersPerThread",
					      "gridX",	  "gridY",	   "gridZ",
					      "blockX",	  "blockY",	   "blockZ",
					      NULL };

static void take_launch(void *nsys, sqlite3_stmt *row)
{
	enum { START, END, DEVICE, STREAM, CALL, PROCESS, BYTES, COPY_KIND, REGISTERS, GRID };
	enum { BLOCK = GRID + 3, NAME = BLOCK + 3 };
	/* By copyKind. The last three are moves of unified memory. */
	static const char *const directions[] = { "",	  "HtoD", "DtoH", "HtoA", "AtoH",
						  "AtoA", "AtoD", "DtoA", "DtoD", "HtoH",
						  "PtoP", "HtoD", "DtoH", "DtoD" };
	struct nsys *n = nsys;
	struct trace_site site = {
		.device = device_of(n, thread_at(row, PROCESS).process, number_at(row, DEVICE)),
		.queue = (uint64_t)sqlite3_column_int64(row, STREAM),
		.bytes = (uint64_t)sqlite3_column_int64(row, BYTES),
		.registers = number_at(row, REGISTERS),
	};
	uint32_t copy_kind = number_at(row, COPY_KIND);
	const char *name = is_null(row, NAME) ? n->nameless : text_at(row, NAME);

	for (int i = 0; i < 3; i++) {
		site.grid[i] = number_at(row, GRID + i);
		site.block[i] = number_at(row, BLOCK + i);
	}
	if (n->kind == LAUNCH_COPY && copy_kind < COUNT_OF(directions))
		name = directions[copy_kind];
	trace_name_site(&n->trace, &site, n->kind, name);
	trace_add_launch(
		&n->trace, &site,
		(struct trace_launch){
			.start_ns = time_at(row, START),
			.duration_ns = trace_duration_ns(time_at(row, START), time_at(row, END)),
			.call_ns = TRACE_NO_TIME,
			.caller.process = thread_at(row, PROCESS).process,
			.call_id = id_at(row, CALL),
		});
	n->launch_rows++;
}

/* Returns how many rows the table has. */
static size_t read_launches(struct nsys *n, const char *table, enum launch_kind kind,
			    const char *nameless)
{
	n->kind = kind;
	n->nameless = nameless;
	n->launch_rows = 0;
	database_each_row(&n->db, table, launch_columns, "demangledName", take_launch, n);
	return n->launch_rows;
}

static void take_call(void *trace, sqlite3_stmt *row)
{
	trace_add_call(trace, &(struct trace_span){ .start_ns = time_at(row, 0),
						    .thread = thread_at(row, 1),
						    .id = id_at(row, 2) });
}

static const char *const nvtx_columns[] = { "start",	"end",	"eventType", "globalTid",
					    "domainId", "text", NULL };
enum { NVTX_START, NVTX_END, NVTX_TYPE, NVTX_THREAD, NVTX_DOMAIN_ID, NVTX_TEXT, NVTX_STRING };

static const char *nvtx_name(sqlite3_stmt *row)
{
	return text_at(row, *text_at(row, NVTX_TEXT) ? NVTX_TEXT : NVTX_STRING);
}

/* Each process numbers its own domains. */
static uint64_t domain_key(sqlite3_stmt *row)
{
	return (uint64_t)thread_at(row, NVTX_THREAD).process << 32 | number_at(row, NVTX_DOMAIN_ID);
}

static void take_domain(void *nsys, sqlite3_stmt *row)
{
	struct nsys *n = nsys;
	uint64_t key = domain_key(row);

	if (number_at(row, NVTX_TYPE) == NVTX_DOMAIN && *nvtx_name(row) &&
	    names_add_bytes(&n->domain_keys, &key, sizeof(key)) == n->domains.count)
		*ARRAY_ADD(n->domains) = xstrdup(nvtx_name(row));
}

/*
 * PyTorch's emit_nvtx makes a range of each operator and annotation, with serial numbers after its
 * name. This cuts them off, and returns whether it is an operator.
 */
static bool trim_pytorch_name(char *name)
{
	char *sequence = strstr(name, ", seq = ");
	char *numbers = sequence ? sequence : strstr(name, ", op_id = ");

	if (numbers)
		*numbers = '\0';
	return sequence || (numbers && is_operator_name(name));
}

static void take_range(void *nsys, sqlite3_stmt *row)
{
	struct nsys *n = nsys;
	uint32_t type = number_at(row, NVTX_TYPE);
	struct trace_span span = {
		.start_ns = time_at(row, NVTX_START),
		.end_ns = is_null(row, NVTX_END) ? TRACE_OPEN_END : time_at(row, NVTX_END),
		.thread = thread_at(row, NVTX_THREAD),
	};

	if (type == NVTX_MARK)
		span.end_ns = span.start_ns;
	else if (type != NVTX_PUSH_POP && type != NVTX_START_END)
		return;

	uint64_t key = domain_key(row);
	size_t domain = names_find_bytes(&n->domain_keys, &key, sizeof(key));
	AUTO_FREE char *name =
		domain == NAMES_NONE ? xstrdup(nvtx_name(row))
				     : xasprintf("%s:%s", n->domains.items[domain], nvtx_name(row));
	if (trim_pytorch_name(name))
		trace_add_op(&n->trace, span, name);
	else
		trace_add_range(&n->trace, span, name);
}

static void take_model(void *nsys, sqlite3_stmt *row)
{
	struct nsys *n = nsys;
	uint32_t gpu = number_at(row, 0);

	if (n->numbers_clash || !n->gpus.count) {
		trace_set_model(&n->trace, gpu, text_at(row, 1));
		return;
	}
	for (size_t i = 0; i < n->gpus.count; i++) {
		const uint32_t *key = (const void *)n->gpu_keys.items[i].text;

		if (key[0] == ANY_PROCESS && n->gpus.items[i] == gpu)
			trace_set_model(&n->trace, key[1], text_at(row, 1));
	}
}

static void take_session_start(void *trace, sqlite3_stmt *row)
{
	struct trace *t = trace;

	t->wall_offset_ns = sqlite3_column_int64(row, 0);
	t->has_wall = t->wall_offset_ns > 0;
}

static void read_tables(struct nsys *n)
{
	struct trace *t = &n->trace;
	struct database *db = &n->db;

	database_each_row(db, "TARGET_INFO_CUDA_DEVICE", COLUMNS("pid", "cudaId", "gpuId"), NULL,
			  take_cuda_device, n);
	if (n->numbers_clash)
		trace_warn(t,
			   "its processes number the GPUs differently, so gpuN is Nsight Systems' "
			   "own number");
	read_launches(n, ACTIVITY "KERNEL", LAUNCH_KERNEL, "");
	read_launches(n, ACTIVITY "MEMCPY", LAUNCH_COPY, "");
	read_launches(n, ACTIVITY "MEMSET", LAUNCH_FILL, "");
	if (read_launches(n, ACTIVITY "GRAPH_TRACE", LAUNCH_KERNEL, "CUDA graph"))
		trace_warn(t, "each replay of a CUDA graph counts as one kernel; to see those "
			      "inside, record with nsys profile --cuda-graph-trace=node");
	database_each_row(db, ACTIVITY "RUNTIME", COLUMNS("start", "globalTid", "correlationId"),
			  NULL, take_call, t);
	database_each_row(db, "NVTX_EVENTS", nvtx_columns, "textId", take_domain, n);
	database_each_row(db, "NVTX_EVENTS", nvtx_columns, "textId", take_range, n);
	database_each_row(db, "TARGET_INFO_GPU", COLUMNS("id", "name"), NULL, take_model, n);
	database_each_row(db, "TARGET_INFO_SESSION_START_TIME", COLUMNS("utcEpochNs"), NULL,
			  take_session_start, t);
	if (db->is_cut_short)
		trace_warn_cut_short(t, 0);
	else if (db->damage)
		trace_warn_partial(t, NOTE_LOST_LAUNCHES, 0,
				   "launches may be missing, as SQLite says: %s", db->damage);
}

static int check_maker(struct nsys *n, struct error *err)
{
	struct import *im = n->trace.im;

	if (database_has_table(&n->db, "StringIds"))
		return 0;
	if (database_has_table(&n->db, "StringTable"))
		return import_fail(im, 0, err,
				   "it is nvprof's own file; read what this writes: nvprof -i FILE "
				   "--print-gpu-trace --csv --log-file trace.csv");
	if (database_has_table(&n->db, "rocpd_string") ||
	    database_has_table(&n->db, "rocpd_metadata"))
		return import_fail(im, 0, err,
				   "it is rocprofv3's database; record with --output-format csv, "
				   "and read the kernel_trace.csv");
	return import_fail(im, 0, err, "it is %s",
			   n->db.is_cut_short ? "an SQLite database that is cut short"
					      : "an SQLite database, but not from Nsight Systems");
}

static bool is_report(const struct head *head)
{
	return head->lines.count &&
	       !strncmp(head->lines.items[0], REPORT_SIGNATURE, strlen(REPORT_SIGNATURE));
}

static int read_sqlite(struct import *im, struct error *err)
{
	if (is_report(&im->head))
		return import_fail(
			im, 0, err,
			"only Nsight Systems can read its reports; read the .sqlite file "
			"that this writes: nsys export --type sqlite '%s'",
			strcmp(im->name, "standard input") ? im->name : "FILE.nsys-rep");
	if (im->head.complete)
		return import_fail(im, 0, err, "it is not an SQLite database");

	struct nsys n = { .trace = { .im = im, .hint = "did nsys profile have --trace cuda?" } };
	int rc = database_open(&n.db, im, err) < 0 ? -1 : check_maker(&n, err);

	if (!rc)
		read_tables(&n);
	database_close(&n.db);
	names_clear(&n.domain_keys);
	ARRAY_FREE_ALL(n.domains);
	names_clear(&n.gpu_keys);
	free(n.gpus.items);
	return trace_finish(&n.trace, rc, err);
}

const struct import_format nsys_sqlite_format = {
	.name = "nsys-sqlite",
	.about = "Nsight Systems' export to SQLite",
	.holds_launches = true,
	.signature = DATABASE_SIGNATURE,
	.detect = is_report,
	.read = read_sqlite,
};
