#pragma once

/// Lets a command finish writing its output, and clear up after it, before a signal ends the process.
namespace meshsmith::os {

/// From here on SIGINT, SIGTERM and SIGHUP end the process only once no `UninterruptedScope` is left. A signal that is
/// ignored, as under nohup, stays so.
void defer_interruptions();

/// Puts off those signals while it lives. Once one has come, a new scope never begins, so a thread must not nest them.
class UninterruptedScope {
public:
    UninterruptedScope();
    UninterruptedScope(const UninterruptedScope&) = delete;
    UninterruptedScope& operator=(const UninterruptedScope&) = delete;
    ~UninterruptedScope();
};

}  // namespace meshsmith::os
