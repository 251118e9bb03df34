/* The clock for deadlines. */
#ifndef PKGWICKET_LIB_OS_CLOCK_H
#define PKGWICKET_LIB_OS_CLOCK_H

/* Monotonic, and it goes on while the machine sleeps. Never 0, so that 0 can mean "no deadline". */
long long clock_ms(void);

#endif
