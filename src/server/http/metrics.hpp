#pragma once

#include "os/http/message.hpp"

namespace meshsmith::http {

using Labels = std::initializer_list<std::pair<std::string_view, std::string_view>>;

/// Prometheus metrics, which threads may share. Names get the prefix "meshsmith_". Each distinct set of labels is kept
/// for ever, so their values must come from a small set.
class Metrics {
public:
    Metrics();
    Metrics(const Metrics&) = delete;
    Metrics& operator=(const Metrics&) = delete;
    ~Metrics();

    void count(std::string_view name, Labels labels = {}, double amount = 1);
    void set_gauge(std::string_view name, Labels labels, double value);
    void observe_seconds(std::string_view name, Labels labels, double seconds);

    /// All the metrics, in Prometheus's text exposition format.
    [[nodiscard]] Response response() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace meshsmith::http
