/* The stream that some tables give beside their columns: util, throttle or fps. */
#pragma once

#include "record/import/row_writer.h"
#include "record/import/table/column_roles.h"

/* For a plan that `derives`. Its name lacks the device. */
struct stream derived_stream(const struct plan *p, const struct dialect *dialect);
/* Writes its reading for a row, whose cells have been read. */
void derived_put(const struct plan *p, const struct text_row *row, const struct parsed_cell *cells,
		 struct row_writer *writer, uint32_t stream);
