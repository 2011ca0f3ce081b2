#pragma once

#include <map>
#include <mutex>

#include "bucket/location.hpp"
#include "net/server.hpp"

namespace meshsmith::testing {

/// As much of S3 as a grid uses, in memory and on loopback, with faults to order. It checks no signature.
class MockBucket {
public:
    /// Gives the answer to a request. Calling `serve` carries the request out, and gives the true answer.
    using Fault = std::function<net::Response(const net::Request&, const std::function<net::Response()>& serve)>;

    MockBucket();

    [[nodiscard]] bucket::BucketLocation location() const;

    /// Until the next call. With none, it is well again.
    void set_fault(Fault fault = {});

    [[nodiscard]] std::map<std::string, std::string> objects() const;

    [[nodiscard]] static net::Response error(int status, std::string_view code);

private:
    net::Response answer(const net::Request& request);
    net::Response serve(const net::Request& request);
    [[nodiscard]] net::Response list(const net::Request& request) const;

    mutable std::mutex mutex_;
    std::map<std::string, std::string> objects_;
    Fault fault_;
    net::Metrics metrics_;
    net::Server server_;
};

}  // namespace meshsmith::testing
