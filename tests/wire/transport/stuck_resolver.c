/* A resolver for LD_PRELOAD. Names take ten minutes to fail, and none is ever looked up. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>

int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                struct addrinfo **found) {
    if (name && strcmp(name, "127.0.0.1") != 0) {
        static const char note[] = "the mock resolver was asked\n";
        write(STDERR_FILENO, note, sizeof note - 1);
        sleep(600);
        return EAI_AGAIN;
    }
    __typeof__(getaddrinfo) *real = dlsym(RTLD_NEXT, "getaddrinfo");
    return real(name, service, hints, found);
}
