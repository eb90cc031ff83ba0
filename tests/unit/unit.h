#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* Each runs one file's tests, and returns how many failed. */
int test_base(void);
int test_names(void);
int test_profile(void);
int test_command_lines(void);
