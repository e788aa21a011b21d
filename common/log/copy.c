#include "common/log/copy.h"

int log_copy_event(struct log_writer *w, const struct log_event *event, struct error *err)
{
	if (!event->run)
		return 0;
	if (event->type == LOG_RUN_BEGIN)
		log_begin_run(w, event->run->wall_ns, event->run->monotonic_ns);
	if (event->run->has_phases)
		log_expect_phases(w);

	switch (event->type) {
	case LOG_RUN_BEGIN:
		break;
	case LOG_ATTRIBUTE:
		log_set_attribute(w, event->attribute);
		break;
	case LOG_STREAM:
		log_add_stream(w, event->stream.definition);
		break;
	case LOG_MAPPING:
		log_add_mapping(w, event->mapping);
		break;
	case LOG_LAUNCH_DEVICE:
		log_expect_launches(w, &event->launch_device);
		break;
	case LOG_LAUNCH:
		log_put_launch(w, &event->launch);
		break;
	case LOG_READING:
		log_put_readings(w, &event->readings);
		break;
	case LOG_LABEL:
		log_put_label(w, &event->label);
		break;
	case LOG_NOTE:
		log_put_note(w, &event->note);
		break;
	case LOG_CLOCKS:
		log_put_clocks(w, &event->clocks);
		break;
	case LOG_SAMPLE:
		log_put_sample(w, &event->sample);
		break;
	case LOG_PROGRESS:
		log_set_watermark(w, event->time_ns);
		break;
	case LOG_RUN_END:
		return log_end_run(w, event->time_ns, err);
	case LOG_DAMAGE:
		log_put_note(w, &(struct note){ event->time_ns, NOTE_WARNING, 1, event->damage });
		break;
	}
	return log_writer_check(w, err);
}
