/* Sends a build to ClickHouse. schema/clickhouse.sql says how it is kept whole, and kept once. */
#pragma once

#include "remote/upload.h"

bool clickhouse_send(struct upload *upload, struct http *http, struct err *err);
