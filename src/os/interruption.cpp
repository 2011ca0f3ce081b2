#include "os/interruption.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

#include <unistd.h>

namespace meshsmith::os {
namespace {

std::atomic<int> open_scopes = 0;
std::atomic<int> deferred_signal = 0;

/// Dying of the signal itself tells a shell to stop its script too.
void die_of(int number) {
    std::signal(number, SIG_DFL);
    kill(getpid(), number);
}

void on_interruption(int number) {
    deferred_signal = number;
    if (open_scopes == 0) die_of(number);
}

void close_scope() {
    if (--open_scopes == 0 && deferred_signal != 0) die_of(deferred_signal);
}

}  // namespace

void defer_interruptions() {
    for (const int number : {SIGINT, SIGTERM, SIGHUP})
        if (std::signal(number, on_interruption) == SIG_IGN) std::signal(number, SIG_IGN);
}

UninterruptedScope::UninterruptedScope() {
    ++open_scopes;
    if (deferred_signal == 0) return;
    close_scope();
    for (;;) pause();
}

UninterruptedScope::~UninterruptedScope() {
    close_scope();
}

}  // namespace meshsmith::os
