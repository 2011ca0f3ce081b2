#include "server/grid/site.hpp"

#include <filesystem>
#include <thread>

#include <unistd.h>

#include "base/text.hpp"

namespace meshsmith::testing {
namespace {

template <typename T>
T started(std::expected<T, std::string> result) {
    if (!result) throw std::runtime_error(result.error());
    return std::move(*result);
}

}  // namespace

Postgres::Postgres() {
    std::filesystem::permissions(folder_.path(), std::filesystem::perms::all);
    run("initdb", {"--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "--no-locale"});
    restart();
}

Postgres::~Postgres() {
    try {
        run("pg_ctl", {"stop", "--mode=immediate"});
    } catch (const std::exception& failure) {
        std::fputs(failure.what(), stderr);
    }
}

void Postgres::restart() const {
    run("pg_ctl",
        {"restart", "--mode=fast", "--log", folder_.path("log"), "-o", concat("-h '' -F -k ", folder_.path())});
}

std::string Postgres::url() const {
    return concat("postgresql://test@/postgres?host=", folder_.path());
}

void Postgres::run(const std::string& program, const std::vector<std::string>& arguments) const {
    // It will not run as root, and no other user may be able to reach the environment. In a user namespace root can
    // pass for one.
    std::vector<std::string> words;
    if (geteuid() == 0) words = {"unshare", "--map-user=1000", "--map-group=1000"};
    words.append_range(std::array<std::string, 3>{program, "--pgdata", folder_.path("data")});
    words.append_range(arguments);
    if (const Exit exit = run_program(words); exit.status != 0)
        throw std::runtime_error(concat(program, " failed: ", exit.out, exit.err));
}

Site::Site(Backend backend, grid::Settings settings, storage::BucketLocation bucket)
    : bucket_(std::move(bucket)), settings_(std::move(settings)) {
    if (backend == Backend::postgres) postgres_.emplace();
    store_ = started(grid::open_store(location(), grid::IfMissing::create, clock()));
    for (const std::string_view role : grid::roles)
        credentials_[std::string(role)] =
            grid::issue_credential(*store_, {std::string(role), std::string(region_name)});
    settings_.listen = "127.0.0.1:0";
    start_grid();
    url_ = grid_->url();
    settings_.listen = url_.substr(url_.find("//") + 2);
}

std::string Site::ticket(std::string_view user, std::string_view region, protocol::Time lifetime) const {
    return protocol::sign({std::string(user), std::string(region), store_->clock() + lifetime}, store_->signing_key);
}

protocol::Clock Site::clock() const {
    return [this] { return protocol::system_time() + skew_; };
}

void Site::start_worker(worker::Settings settings) {
    settings.grid_url = url_;
    settings.credential = credential("worker");
    if (settings.child == worker::Settings{}.child) settings.child.front() = server_path();
    worker_ = started(worker::Worker::start(settings));
}

void Site::wait_for_jobs() {
    wait_until("the queue is empty", [&] { return !store_->database.first("SELECT 1 FROM jobs LIMIT 1"); });
}

void Site::start_grid() {
    grid_ = started(grid::Grid::start(*store_, settings_));
}

grid::StoreLocation Site::location() const {
    return {.data = folder_.path("grid"), .database = postgres_ ? postgres_->url() : "", .bucket = bucket_};
}

void wait_until(std::string_view what, const std::function<bool()>& is_so) {
    const auto give_up = std::chrono::steady_clock::now() + std::chrono::minutes(3);
    while (!is_so()) {
        if (std::chrono::steady_clock::now() > give_up)
            throw std::runtime_error(concat("it never came true that ", what));
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

}  // namespace meshsmith::testing
