#include <gmock/gmock.h>

#include <algorithm>

#include "common/grid.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/verifier.hpp"

namespace fabricheck::test {
namespace {

// Takes a row of the catalogue.
#ifdef __SANITIZE_ADDRESS__
constexpr Count max_verified_ranks = 17;  // the ordinary build goes all the way; this one is forty times as slow
#else
constexpr Count max_verified_ranks = 65;
#endif

class EveryAlgorithm : public testing::TestWithParam<std::size_t> {};

TEST_P(EveryAlgorithm, IsCorrectFor1To65Ranks) {
  const Algorithm& algorithm = algorithm_catalogue()[GetParam()];
  for (Count ranks = 1; ranks <= max_verified_ranks; ++ranks) {
    if (algorithm.name == "swing" && !std::has_single_bit(ranks)) continue;
    const Count max_ranks_per_domain = algorithm.numbering == Numbering::by_domain ? ranks : 1;
    for (Count in_domain = 1; in_domain <= max_ranks_per_domain; ++in_domain) {
      if (ranks % in_domain != 0) continue;
      const auto schedule = algorithm.schedule(even_job(ranks / in_domain, in_domain), {}, 1U << 16U);
      ASSERT_EQ(schedule->dimensions().ranks, ranks);
      if (ranks > 32 && schedule->dimensions().channels > 8) continue;  // the work grows with ranks^3 x channels
      // The streams of nccl name no chunks, so only their form can be checked here.
      ASSERT_EQ(verify(algorithm.collective, *schedule).value_or(""), "")
          << ranks << " ranks, " << in_domain << " in a server";
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Catalogue, EveryAlgorithm, testing::Range(std::size_t{0}, algorithm_catalogue().size()),
                         [](const auto& row) {
                           const Algorithm& algorithm = algorithm_catalogue()[row.param];
                           std::string name =
                               std::string(name_of(algorithm.collective)) + "_" + std::string(algorithm.name);
                           std::replace(name.begin(), name.end(), '-', '_');
                           return name;
                         });

TEST(TorusAlgorithms, AreCorrectOnEveryBlock) {
  for (const std::vector<Count>& sides :
       std::vector<std::vector<Count>>{{2, 2}, {4, 4}, {2, 16}, {8, 1, 4}, {4, 2, 4}, {3, 5}, {2, 3, 4}}) {
    const JobShape job{.ranks = Grid(sides).size(), .sides = sides};
    for (const char* name : {"bucket", "swing"}) {
      if (name == std::string_view("swing") && !std::has_single_bit(job.ranks)) continue;
      EXPECT_EQ(verify(Collective::all_reduce, *all_reduce(name).schedule(job, {}, 1U << 16U)).value_or(""), "")
          << name << " on " << testing::PrintToString(sides);
    }
  }
}

TEST(MultiRing, IsCorrectWherePortsAreShared) {
  const std::vector<std::vector<std::uint32_t>> layouts{
      {0, 0}, {0, 0, 1}, {0, 1, 1}, {0, 0, 1, 1}, {0, 0, 1, 2}, {0, 0, 1, 1, 2}, {0, 0, 0, 0, 1, 1, 1, 1}};
  for (const auto& ports : layouts) {
    for (Count servers = 1; servers <= 5; ++servers) {
      const auto schedule = all_reduce("multi-ring").schedule(job_on_ports(servers, ports), {}, 1U << 20U);
      EXPECT_EQ(schedule->dimensions().channels, servers == 1 ? 1 : ports.back() + 1);
      EXPECT_EQ(verify(Collective::all_reduce, *schedule).value_or(""), "")
          << servers << " servers of " << testing::PrintToString(ports);
    }
  }
}

// The sizes give 1, 4 and 64 chunks; only the last fills these pipelines.
TEST(DoubleBinaryTree, IsCorrectOnUnevenServers) {
  const std::vector<std::vector<std::uint32_t>> layouts{{1, 4},       {4, 1},          {2, 1, 3},
                                                        {3, 1, 1, 2}, {1, 2, 3, 4, 5}, {2, 1, 1, 8, 1, 3, 1, 1, 2}};
  for (const auto& ranks : layouts) {
    for (const Bytes size : {0U, 1U << 16U, 1U << 24U}) {
      const auto schedule = all_reduce("double-binary-tree").schedule(uneven_job(ranks), {}, size);
      EXPECT_EQ(verify(Collective::all_reduce, *schedule).value_or(""), "")
          << size << " bytes on " << testing::PrintToString(ranks);
    }
  }
}

// A ring of four in which what rank 0 sends in one step is changed. Steps 0 to 2 reduce, and 3 to 5 copy.
class SpoiltRing : public Schedule {
 public:
  SpoiltRing(std::uint32_t step, std::function<void(Send&)> spoil)
      : Schedule({.ranks = 4, .steps = 6, .chunks = 4}), step_(step), spoil_(std::move(spoil)) {}

  void plan(std::uint32_t channel, std::uint32_t step, Rank rank, Plan& plan) const override {
    Plan sound;
    ring_->plan(channel, step, rank, sound);
    Send send = sound.sends()[0];
    if (step == step_ && rank == Rank{0}) spoil_(send);
    plan.send(send);
    plan.receive(sound.receives()[0].from);
  }

  [[nodiscard]] std::uint32_t repeats(std::uint32_t step) const override { return step == 0 ? first_repeats : 1; }
  [[nodiscard]] std::string flaw() const { return verify(Collective::all_reduce, *this).value_or(""); }

  std::uint32_t first_repeats = 1;

 private:
  std::unique_ptr<Schedule> ring_ = all_reduce("ring").schedule(even_job(4), {}, 4);
  std::uint32_t step_;
  std::function<void(Send&)> spoil_;
};

TEST(Verifier, AcceptsTheRingUnspoilt) {
  EXPECT_EQ(SpoiltRing(0, [](Send&) {}).flaw(), "");
}

TEST(Verifier, RejectsALostContribution) {
  // Rank 1 overwrites its own part of the chunk.
  EXPECT_THAT(SpoiltRing(0, [](Send& send) { send.action = Action::copy; }).flaw(),
              testing::HasSubstr("lacks the contribution of rank 1"));
}

TEST(Verifier, RejectsADoubledContribution) {
  // Rank 1 adds a finished chunk to its own part of it.
  EXPECT_THAT(SpoiltRing(3, [](Send& send) { send.action = Action::reduce; }).flaw(),
              testing::HasSubstr("has the contribution of rank 1 too often"));
}

TEST(Verifier, RejectsAMalformedStep) {
  EXPECT_THAT(SpoiltRing(2, [](Send& send) { send.to = Rank{2}; }).flaw(), testing::HasSubstr("do not pair up"));
  EXPECT_THAT(SpoiltRing(2, [](Send& send) { send.to = Rank{4}; }).flaw(), testing::HasSubstr("does not exist"));
  EXPECT_THAT(SpoiltRing(2, [](Send& send) { send.chunks = {3, 2}; }).flaw(), testing::HasSubstr("does not exist"));
  SpoiltRing changing(1, [](Send& send) { send.in_domain = true; });
  changing.first_repeats = 2;
  EXPECT_THAT(changing.flaw(), testing::HasSubstr("does not repeat"));
}

TEST(Verifier, TellsTheCollectivesApart) {
  for (const Algorithm& algorithm : algorithm_catalogue()) {
    if (algorithm.collective == Collective::all_reduce || algorithm.is_nccl()) continue;
    const auto schedule = algorithm.schedule(even_job(4), {}, 4);
    for (std::size_t i = 0; i < collective_names.size(); ++i) {
      const auto other = static_cast<Collective>(i);
      EXPECT_EQ(verify(other, *schedule).has_value(), other != algorithm.collective)
          << algorithm.name << " " << name_of(algorithm.collective) << " as " << name_of(other);
    }
  }
}

// What a rank sends in each step, as "receiver:bytes", or "-".
std::string sends_of(std::string_view algorithm, const JobShape& job, Bytes size, std::uint32_t rank) {
  const auto schedule = all_reduce(algorithm).schedule(job, {}, size);
  std::string text;
  for (std::uint32_t step = 0; step < schedule->dimensions().steps; ++step) {
    Plan plan;
    schedule->plan(0, step, Rank{rank}, plan);
    text += step == 0 ? "" : " ";
    if (plan.sends().empty()) text += "-";
    for (const Send& send : plan.sends()) {
      text += std::to_string(index(send.to)) + ":" + std::to_string(schedule->bytes_of(send, size));
    }
  }
  return text;
}

TEST(Schedules, HaveTheTextbookPartnersAndSizes) {
  EXPECT_EQ(sends_of("ring", even_job(3), 10, 2), "0:4 0:4 0:4 0:4");  // ceil(10 / 3)
  EXPECT_EQ(sends_of("recursive-doubling", even_job(8), 80, 5), "4:80 7:80 1:80");
  EXPECT_EQ(sends_of("rabenseifner", even_job(8), 80, 5), "4:40 7:20 1:10 1:10 7:20 4:40");
  EXPECT_EQ(sends_of("hierarchical-ring", even_job(3, 2), 60, 1), "0:30 3:10 3:10 3:10 3:10 0:30");
}

// Of six ranks, 0 and 2 sit out, which leaves 1, 3, 4 and 5.
TEST(Schedules, FoldAsMpichDoes) {
  EXPECT_EQ(sends_of("recursive-doubling", even_job(6), 80, 2), "3:80 - - -");
  EXPECT_EQ(sends_of("recursive-doubling", even_job(6), 80, 3), "- 1:80 5:80 2:80");
  EXPECT_EQ(sends_of("rabenseifner", even_job(6), 80, 4), "- 5:40 1:20 1:20 5:40 -");
}

// For 1.2 GB, m / beta is 24 ms on the network and 3 ms in a server, and m gamma is 1.2 ms.
double predicted_ms(std::string_view algorithm, const JobShape& job) {
  const CostModel model{.network = {2e-6, 50e9, 1e-12}, .in_domain = {1e-6, 400e9, 1e-12}};
  return 1e3 * all_reduce(algorithm).predict(job, model, 1.2e9);
}

// Thakur, Rabenseifner and Gropp, IJHPCA 19(1), 2005.
TEST(Predictions, FollowTheFormulas) {
  // 2 (p-1) alpha + 2 (p-1)/p m/beta + (p-1)/p m gamma
  EXPECT_NEAR(predicted_ms("ring", even_job(8)), 0.028 + 42 + 1.05, 1e-12);
  EXPECT_NEAR(predicted_ms("ring", even_job(6)), 0.020 + 40 + 1, 1e-12);
  // The same with 2 lg alpha, where lg is 3 for both.
  EXPECT_NEAR(predicted_ms("rabenseifner", even_job(8)), 0.012 + 42 + 1.05, 1e-12);
  EXPECT_NEAR(predicted_ms("rabenseifner", even_job(6)), 0.012 + 40 + 1, 1e-12);
  // lg (alpha + m/beta + m gamma)
  EXPECT_NEAR(predicted_ms("recursive-doubling", even_job(8)), 3 * 25.202, 1e-12);
  EXPECT_NEAR(predicted_ms("recursive-doubling", even_job(9)), 4 * 25.202, 1e-12);
  // A ring of 4 in the server, and a ring of 3 with a quarter of the bytes.
  EXPECT_NEAR(predicted_ms("hierarchical-ring", even_job(3, 4)), (0.006 + 4.5 + 0.9) + (0.008 + 8 + 0.2), 1e-12);
}

TEST(Predictions, OneRankTakesNoTime) {
  const Cost cost{2e-6, 50e9, 1e-12};
  for (const Algorithm& algorithm : algorithm_catalogue()) {
    EXPECT_EQ(algorithm.predict(even_job(1), {cost, cost}, 1.2e9), 0) << algorithm.name;
    EXPECT_EQ(algorithm.schedule(even_job(1), {}, 8)->dimensions().steps, 0U) << algorithm.name;
  }
}

}  // namespace
}  // namespace fabricheck::test
