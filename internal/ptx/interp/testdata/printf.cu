// printf.txt is what this prints on a GPU.
#include <math.h>
#include <stdio.h>

extern "C" __global__ void formats() {
  printf("%d %i %u %x %X %o %c%%\n", -42, 42, -1, 0xbeef, 0xbeef, 8, 'z');
  printf("[%5d] [%-5d] [%05d] [%+d] [% d] [%.3d] [%8.3d] [%.0d]\n", 42, 42, -42, 42, 42, 7, -7, 0);
  printf("%#x %#X %#o %#x [%#08x]\n", 255, 255, 8, 0, 255);
  printf("%d %lld %d %llu %ld %llx %hd %hu\n", 1, -(1ll << 40), 2, ~0ull, -5l, 1ull << 63, (short)-2, (unsigned short)65535);
  printf("%f %.0f %.0f [%10.3f] [%-10.3f] [%+010.2f] %#.0f\n", 1.5f, 0.5, 1.5, M_PI, M_PI, M_PI, 2.0);
  printf("%e %.2E %e %e\n", 12345.678, 1e-7, 0.0, 1e300);
  printf("%g %g %g %g %g %G %.3g %.0g %#g\n", 100000.0, 1e6, 1e-4, 1e-5, 0.5, 1e-10, 1234.5, 25.5, 1.0);
  printf("%g %.10g %.17g %g\n", 123456789.0, 1e9, 0.1, 0.0);
  printf("%a %.2a %A\n", 1.0, 0.1, -255.0);
  printf("%f %f %F [%6f] [%06f] %f\n", INFINITY, -INFINITY, INFINITY, NAN, INFINITY, -0.0);
  printf("%s [%8s] [%-8s] [%.2s] %s\n", "text", "right", "left", "cut", (char*)0);
  printf("%p %p\n", (void*)0x1234, (void*)0);
  printf("%d\n", printf("%d %s ", 1, "two"));
  printf("%d\n", printf("none "));
}
