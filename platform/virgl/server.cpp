#include "platform/virgl/server.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace dtexl::virgl {
namespace {

constexpr int socket_flags = SOCK_NONBLOCK | SOCK_CLOEXEC;
constexpr std::size_t chunk_bytes = 256 << 10;

}  // namespace

Server::Server(const std::filesystem::path& socket, Screen& screen)
    : screen_(screen),
      listener_(checked(::socket(AF_UNIX, SOCK_STREAM | socket_flags, 0), "make a socket")),
      chunk_(chunk_bytes) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (socket.native().size() >= sizeof address.sun_path)
    throw InputError("the socket {} has more than {} characters; set TMPDIR to a shorter folder",
                     socket.string(), sizeof address.sun_path - 1);
  socket.native().copy(address.sun_path, sizeof address.sun_path);
  const std::string action = fmt::format("listen on {}", socket.string());
  checked(bind(listener_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), action);
  checked(listen(listener_.get(), SOMAXCONN), action);
}

bool Server::serve(int wake, int timeout_ms) {
  std::vector<pollfd> watched;
  for (Client& client : clients_) {
    send(client);
    watched.push_back({client.socket.get(), static_cast<short>(client.replies.empty() ? POLLIN : POLLOUT)});
  }
  watched.push_back({wake, POLLIN});
  watched.push_back({listener_.get(), POLLIN});
  const int ready = checked(TEMP_FAILURE_RETRY(poll(watched.data(), watched.size(), timeout_ms)), "poll");

  auto event = watched.begin();
  clients_.remove_if(
      [&](Client& client) { return (event++)->revents && client.replies.empty() && !receive(client); });
  if (watched.back().revents) {
    at_most(clients_.size() + 1, max_connections, "the number of the program's connections");
    clients_.emplace_back(
        checked(accept4(listener_.get(), nullptr, nullptr, socket_flags), "accept a connection"), screen_);
    ever_connected_ = true;
  }
  return ready > 0;
}

bool Server::receive(Client& client) {
  const ssize_t count = read(client.socket.get(), chunk_.data(), chunk_.size());
  if (count > 0) {
    client.connection.feed(ByteSpan(chunk_).first(count));
    client.replies = client.connection.take_replies();
    return true;
  }
  if (count < 0 && errno == EAGAIN) return true;
  if (!truncated_) truncated_ = client.connection.truncation();
  return false;
}

void Server::send(Client& client) {
  if (client.replies.empty()) return;
  const ssize_t count = ::send(client.socket.get(), &client.replies[client.sent],
                               client.replies.size() - client.sent, MSG_NOSIGNAL);
  if (count > 0) client.sent += count;
  // A program that has gone needs no replies, and reading will find the end of its stream.
  if (client.sent == client.replies.size() || (count < 0 && errno != EAGAIN)) {
    client.replies.clear();
    client.sent = 0;
  }
}

}  // namespace dtexl::virgl
