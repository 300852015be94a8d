/* A core logs through a variadic function, which stable Rust can't define. */

#include <stdarg.h>
#include <stdio.h>

/* It is set once. A Rust function that C could call by name would be exported from the library. */
void (*contra_inner_core_log_line)(unsigned level, const char *line);

void contra_inner_core_log(unsigned level, const char *format, ...) {
    char line[512] = "";
    va_list arguments;
    if (!format) return;
    va_start(arguments, format);
    vsnprintf(line, sizeof line - 1, format, arguments);
    va_end(arguments);
    contra_inner_core_log_line(level, line);
}
