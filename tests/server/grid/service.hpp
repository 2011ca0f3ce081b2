#pragma once

#include "support/programs.hpp"

namespace meshsmith::testing {

using Words = std::vector<std::string>;

[[nodiscard]] Words operator+(Words words, const Words& more);

/// What meshsmith prints, less its last line break. Throws if it fails.
std::string printed_by(const Words& words);

/// A meshsmith service in a process of its own, which is killed if it is still running when this goes.
class Service {
public:
    /// Waits for the line that says it is ready. Throws, with its log, if it ends first.
    explicit Service(std::vector<std::string> arguments);
    Service(const Service&) = delete;
    Service& operator=(const Service&) = delete;
    ~Service();

    /// What follows "listening on ".
    [[nodiscard]] const std::string& url() const { return url_; }
    [[nodiscard]] std::string printed() const;
    [[nodiscard]] std::string log() const;
    [[nodiscard]] bool has_child() const;

    /// Returns the exit status, or -1 if the signal ended it.
    int end(int signal);

private:
    Scratch output_;
    int process_ = 0;
    std::string url_;
};

}  // namespace meshsmith::testing
