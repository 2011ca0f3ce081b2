#pragma once

#include <set>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "server/http/listener.hpp"
#include "server/http/pool.hpp"
#include "server/http/service.hpp"

/// A server's side of one connection, from its first request to its end.
namespace meshsmith::http {

namespace asio = boost::asio;
template <typename Result = void>
using Task = asio::awaitable<Result>;

inline constexpr auto without_throwing = asio::as_tuple(asio::use_awaitable);

class Connection;

/// A serving thread. Only it touches its connections, so they need no locks.
struct Loop {
    asio::io_context io{1};
    asio::executor_work_guard<asio::io_context::executor_type> work = asio::make_work_guard(io);
    asio::steady_timer timer{io};  ///< Making one opens the loop's own descriptors, while there are some to be had.
    asio::steady_timer patrol{io};
    std::set<Connection*> connections;
    std::thread thread;
};

/// What all of a server's connections share.
struct Shared {
    Service service;
    std::optional<Pool> pool;
    std::shared_ptr<std::atomic<bool>> is_stopping = std::make_shared<std::atomic<bool>>();
    std::atomic<bool> is_out_of_grace = false;
};

/// Answers requests until the connection ends. Without room, it only says that there is none.
Task<> serve(Shared& shared, Loop& loop, Accepted accepted, bool has_room);

/// Ends those that have been idle for too long, again and again until the server stops.
Task<> end_overdue_connections(const Shared& shared, Loop& loop);

/// These two must run on the loop's thread.
void end_idle_connections(Loop& loop);
void close_connections(Loop& loop);

}  // namespace meshsmith::http
