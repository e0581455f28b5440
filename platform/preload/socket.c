/* Mesa 22 always looks for its GPU at one path that every user shares. This sends it to the private socket
 * that VTEST_SOCKET_NAME names, which later versions of Mesa do by themselves. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "platform/preload/next.h"

int connect(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len) {
  const struct sockaddr_un* given = addr.__sockaddr_un__;
  if (!given || len != sizeof *given || given->sun_family != AF_UNIX ||
      strncmp(given->sun_path, "/tmp/.virgl_test", sizeof given->sun_path) != 0)
    return DTEXL_NEXT(connect)(fd, addr, len);

  const char* path = getenv("VTEST_SOCKET_NAME");
  struct sockaddr_un ours = {.sun_family = AF_UNIX};
  if (!path || strlen(path) >= sizeof ours.sun_path) {
    errno = ENOENT;
    return -1;
  }
  memcpy(ours.sun_path, path, strlen(path) + 1);
  return DTEXL_NEXT(connect)(fd, &ours, sizeof ours);
}
