/* What nvidia-smi's fields mean, by the names that --query-gpu has for them. */
#pragma once

#include "record/import/table/dialect.h"

extern const struct dialect nvidia_smi_dialect;
