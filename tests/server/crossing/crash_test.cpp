// A crossing is stopped at each of its steps, and one of the three services is then lost.

#include "server/crossing/fixtures.hpp"

namespace meshsmith::testing::crossings {
namespace {

enum class Who { source, destination, grid };

/// How the crossing would end if nothing were lost.
enum class Course { undecided, committed, timed_out, refused };

struct Step {
    std::string name;
    Course course{};
    std::optional<Catch> at_source;
    std::optional<Catch> at_destination;
};

std::vector<Step> steps() {
    using enum Course;
    using enum When;
    const Catch offer_news{after, "/news", R"("offer")"};
    // A region can hear of it in the news, or in the answer to a step of its own.
    const Catch outcome{after, "", R"("turn":1)"};
    return {{"BeforeTheOffer", undecided, Catch{before, "/offer"}, {}},
            {"AfterTheOffer", undecided, Catch{after, "/offer"}, offer_news},
            {"AtNewsOfTheOffer", undecided, {}, offer_news},
            {"BeforeTheAssetRecord", undecided, {}, Catch{before, "/scene/assets/"}},
            {"AfterTheAssetRecord", undecided, {}, Catch{after, "/scene/assets/"}},
            {"BeforeAFile", undecided, {}, Catch{before, "/files/"}},
            {"AfterAFile", undecided, {}, Catch{after, "/files/"}},
            {"BeforeTheAcceptance", undecided, {}, Catch{before, "/acceptance"}},
            {"AfterTheAcceptance", committed, outcome, outcome},
            {"WhenOnlyTheSourceKnows", committed, {}, outcome},
            {"WhenOnlyTheDestinationKnows", committed, outcome, {}},
            {"BeforeTheCancellation", timed_out, Catch{before, "/cancellation"}, {}},
            {"AfterTheCancellation", timed_out, outcome, {}},
            {"BeforeTheRefusal", refused, {}, Catch{before, "/cancellation"}},
            {"AfterTheRefusal", refused, outcome, outcome}};
}

using Case = std::tuple<Who, std::size_t>;

std::string case_name(const ::testing::TestParamInfo<Case>& info) {
    constexpr std::array<std::string_view, 3> names{"Source", "Destination", "Grid"};
    const auto [who, step] = info.param;
    return concat(names.at(static_cast<std::size_t>(who)), steps().at(step).name);
}

class Crash : public TwoRegions, public ::testing::WithParamInterface<Case> {};
INSTANTIATE_TEST_SUITE_P(Of, Crash,
                         ::testing::Combine(::testing::Values(Who::source, Who::destination, Who::grid),
                                            ::testing::Range(std::size_t{0}, steps().size())),
                         case_name);

TEST_P(Crash, LeavesOneObjectThatCanStillCross) {
    const Who lost = std::get<Who>(GetParam());
    const Step step = steps().at(std::get<std::size_t>(GetParam()));
    std::vector<std::string> east_flags;
    std::string filler;
    Relay::Hold* slow_acceptance = nullptr;
    if (step.course == Course::timed_out) {
        west.start({"--crossing-seconds", "0.3"});
        slow_acceptance = &east.relay.hold({When::before, "/acceptance"});
    } else if (step.course == Course::refused) {
        east.start(east_flags = {"--max-objects", "1"});
        filler = east.rez(R"({"prim": {}, "position": [200, 200, 1]})");
    }
    const std::string id = throw_linkset();

    std::vector<std::pair<Relay*, Relay::Hold*>> holds;
    if (step.at_source) holds.emplace_back(&west.relay, &west.relay.hold(*step.at_source));
    if (step.at_destination) holds.emplace_back(&east.relay, &east.relay.hold(*step.at_destination));
    std::future<int> request = west.begin_hand_off(id, east);
    for (const auto& [relay, hold] : holds) relay->await(*hold);
    if (step.course == Course::committed && !step.at_source) request.wait();
    if (step.course == Course::committed && !step.at_destination) std::ignore = east.object(id);

    if (lost == Who::grid) {
        site.stop_grid();
    } else {
        Land& victim = lost == Who::source ? west : east;
        victim.process.reset();
        for (const auto& [relay, hold] : holds)
            if (relay == &victim.relay) relay->stop_catching(*hold);
        victim.start(lost == Who::source ? std::vector<std::string>() : east_flags);
        // Where the crossing can end without the held calls, they reach the grid only after it has.
        if (lost == Who::source || !step.at_source) await_turn(id, 1);
    }
    for (const auto& [relay, hold] : holds) relay->release(*hold);
    if (lost == Who::grid) site.start_grid();
    await_turn(id, 1);
    if (slow_acceptance) east.relay.release(*slow_acceptance);

    const bool crosses = step.course == Course::committed || (step.course == Course::undecided && lost != Who::source);
    const Land& holder = crosses ? east : west;
    const Land& other = crosses ? west : east;
    const int status = request.get();
    if (lost != Who::source && step.course != Course::timed_out) {
        EXPECT_EQ(status, crosses ? 200 : 409);
    }
    expect_only_in(holder, id);
    expect_in_flight(holder.object(id).root);
    EXPECT_EQ(custody(id).turn, 1);

    if (step.course == Course::timed_out) west.start();
    if (step.course == Course::refused) {
        ASSERT_EQ(east.ask("DELETE", "objects/" + filler).status, 204);
        await_turn(filler, 1);
    }
    const http::Response again = holder.hand_off(id, other);
    ASSERT_EQ(again.status, 200) << text_of(again.body.bytes);
    expect_only_in(other, id);
    expect_in_flight(other.object(id).root);
}

class LateCall : public TwoRegions {};

TEST_F(LateCall, AnAcceptanceOfAnEndedTurnDoesNotTakeTheNextOffer) {
    const std::string id = throw_linkset();
    Relay::Hold& stale = east.relay.hold({When::before, "/acceptance"});
    std::future<int> first = west.begin_hand_off(id, east);
    east.relay.await(stale);
    east.process.reset();
    west.start();
    EXPECT_EQ(first.get(), 0);
    await_turn(id, 1);

    std::future<int> second = west.begin_hand_off(id, east);
    wait_until("it is on offer again", [&] { return custody(id).destination == "east"; });
    east.relay.release(stale);
    EXPECT_EQ(custody(id).region, "west");

    east.start();
    EXPECT_EQ(second.get(), 200);
    expect_only_in(east, id);
}

TEST_F(LateCall, AProxysPageInPlaceOfTheOutcomeLosesNothing) {
    const std::string id = throw_linkset();
    // Past its first turn, an answer without one could pass for a grid that has been restored.
    ASSERT_EQ(west.hand_off(id, east).status, 200);
    Relay::Hold& news = west.relay.hold({When::after, "/news", R"("turn":2)"});
    Relay::Hold& answer = west.relay.hold({When::after, "/acceptance"});
    ASSERT_EQ(east.hand_off(id, west).status, 200);
    west.relay.await(answer);
    west.relay.release(answer, "<html>Back soon</html>");
    expect_only_in(west, id);
    west.relay.release(news);
}

TEST_F(LateCall, AnAssetRecordDeniedBetweenTwoOffersDoesNotRefuseTheSecond) {
    const std::string id = throw_linkset();
    Relay::Hold& question = east.relay.hold({When::before, "/scene/assets/"});
    Relay::Hold& denial = east.relay.hold({When::after, "/scene/assets/", "not_found"});
    std::future<int> first = west.begin_hand_off(id, east);
    east.relay.await(question);
    west.start();
    EXPECT_EQ(first.get(), 0);
    await_turn(id, 1);
    east.relay.release(question);
    east.relay.await(denial);
    wait_until("it has dropped the first", [&] { return east.ask("GET", "objects/" + id).status == 404; });

    // A region asks for more news only once it has acted on the last.
    Relay::Hold& news = east.relay.hold({When::after, "/news", R"("offer")"});
    std::future<int> second = west.begin_hand_off(id, east);
    east.relay.await(news);
    east.relay.stop_catching(news);
    Relay::Hold& next_news = east.relay.hold({When::before, "/news"});
    east.relay.release(news);
    east.relay.await(next_news);
    east.relay.release(next_news);
    east.relay.release(denial);

    EXPECT_EQ(second.get(), 200) << custody(id).refusal;
    expect_only_in(east, id);
}

}  // namespace
}  // namespace meshsmith::testing::crossings
