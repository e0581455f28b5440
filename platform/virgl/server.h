#pragma once

#include <filesystem>
#include <list>

#include "platform/virgl/connection.h"
#include "platform/virgl/descriptor.h"

namespace dtexl::virgl {

/// Listens on a Unix socket, and serves all its connections from one thread.
class Server {
public:
  Server(const std::filesystem::path& socket, Screen& screen);

  /// Waits for something to happen, for `wake` to be readable, or for the time-out (none if negative).
  /// Runs the requests that arrived, and returns whether there was anything to do.
  /// Their replies go out in the next call, so that the caller can act before the program sees them.
  bool serve(int wake, int timeout_ms);

  [[nodiscard]] bool ever_connected() const { return ever_connected_; }

  /// The error for the first stream that stopped within a request, if any did.
  [[nodiscard]] const std::optional<InputError>& truncated() const { return truncated_; }

private:
  struct Client {
    Client(int number, Screen& screen) : socket(number), connection(screen) {}

    Descriptor socket;
    Connection connection;
    Bytes replies;
    std::size_t sent = 0;
  };

  /// Returns false once the program has hung up.
  bool receive(Client& client);
  static void send(Client& client);

  Screen& screen_;
  Descriptor listener_;
  std::list<Client> clients_;
  Bytes chunk_;
  bool ever_connected_ = false;
  std::optional<InputError> truncated_;
};

}  // namespace dtexl::virgl
