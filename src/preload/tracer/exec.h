/* The exec hooks, for a program that asks by the number of the system call. */
#pragma once

#include <stdbool.h>

int exec_traced(const char *program, bool searches, char *const *argv, char *const *envp);
int exec_at(int folder, const char *program, char *const *argv, char *const *envp, int flags);
