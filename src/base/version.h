#pragma once

#define VERSION "0.2.0"
