// Typed values out of YAML.
#include <gmock/gmock.h>

#include "common/config/key_reader.hpp"
#include "tests/support/errors.hpp"

namespace fabricheck::test {
namespace {

KeyReader reader_of(const std::string& yaml) {
  return KeyReader(parse_yaml(yaml, {std::make_shared<const std::string>("test.yaml"), 1}));
}

TEST(KeyReader, GivesValuesInSecondsAndBytesOrTheKeysDefault) {
  KeyReader keys = reader_of("fabric: {nic_latency: 2us, link_speed: 200G}");
  EXPECT_DOUBLE_EQ(keys.duration("fabric.nic_latency").value_or(Duration()).seconds, 2e-6);
  EXPECT_DOUBLE_EQ(keys.speed("fabric.link_speed").value_or(Bandwidth()).bytes_per_second, 25e9);
  EXPECT_EQ(keys.count("fabric.switch.ports"), 64U);
  EXPECT_EQ(keys.count("fabric.servers"), std::nullopt);
  EXPECT_FALSE(keys.has("fabric.switch.ports"));
  EXPECT_NO_THROW(keys.finish());
}

TEST(KeyReader, GoesOnAfterAnErrorAndReportsEachWithItsLine) {
  KeyReader keys = reader_of("fabric:\n  servers: many\n  nic_latency: soon\n  link_speed: 100G\n");
  EXPECT_EQ(keys.count("fabric.servers"), std::nullopt);
  EXPECT_FALSE(keys.duration("fabric.nic_latency").has_value());
  EXPECT_TRUE(keys.speed("fabric.link_speed").has_value());
  EXPECT_EQ(keys.error_count(), 2U);
  EXPECT_TRUE(fails_with(Status::bad_input, "test.yaml:2: fabric.servers", [&] { keys.finish(); }));
  EXPECT_TRUE(fails_with(Status::bad_input, "test.yaml:3: fabric.nic_latency", [&] { keys.finish(); }));
}

TEST(KeyReader, RefusesAKeyThatNobodyDeclared) {
  KeyReader keys = reader_of("fabric: {srvers: 4}");
  EXPECT_TRUE(fails_with(Status::bad_input, "unknown key 'srvers'", [&] { keys.finish(); }));
}

TEST(KeyReader, ALoneValueIsAListOfOne) {
  EXPECT_THAT(reader_of("job: {sizes: 1KiB}").items("job.sizes"), testing::SizeIs(1));
  KeyReader keys = reader_of("job: {sizes: [1KiB, 1MB]}");
  EXPECT_EQ(keys.size(keys.items("job.sizes").at(1)), 1'000'000U);
}

TEST(KeyReader, ANeighboursWorkloadHasTheKeysOfTheJobs) {
  const Key* own = find_key("neighbours.3.workload.training.sequence");
  ASSERT_NE(own, nullptr);
  EXPECT_EQ(own->meaning, find_key("workload.training.sequence")->meaning);
}

}  // namespace
}  // namespace fabricheck::test
