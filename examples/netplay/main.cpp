// A tug of war between two peers, with a loop and a transport of its own and no Lua. Both peers live in this process
// and talk over a bad link on a made-up clock, so it needs no network and always ends the same way.
#include <belay/belay.hpp>

#include <iostream>
#include <memory>

namespace {

struct Rope {
  int position = 0;
};

// The game knows nothing of the network. It reads inputs, changes the world and raises effects.
void pull(belay::World& world, double /*dt*/) {
  const std::vector<belay::Input>& inputs = world.singleton<belay::Inputs>().now;
  Rope& rope = world.singleton<Rope>();
  if (inputs[0].bytes == "pull") rope.position -= static_cast<int>(world.random().integer(1, 3));
  if (inputs[1].bytes == "pull") rope.position += static_cast<int>(world.random().integer(1, 3));
  if (rope.position <= -40 || rope.position >= 40) {
    world.effect("point", rope.position < 0 ? "host" : "guest");
    rope.position = 0;
  }
}

std::unique_ptr<belay::World> make_world(std::uint64_t seed) {
  auto world = std::make_unique<belay::World>(seed);
  world->describe<Rope>("Rope").field("position", &Rope::position);
  world->system("pull", pull);
  return world;
}

// A real game would read its keys here.
belay::Input read_keys(belay::Tick tick, std::size_t seat) {
  return {tick / (seat == 0 ? 50 : 35) % 2 == 0 ? "pull" : ""};
}

// A real game would call its sockets here, or use belay::udp_listen and belay::udp_connect.
belay::Transport make_transport(belay::Address own, belay::SimulatedLink& out, belay::SimulatedLink& in,
                                const double& now) {
  return {
      .send = [own, &out, &now](belay::Address, std::string_view bytes) { out.send(now, {own, std::string(bytes)}); },
      .receive = [&in, &now] { return in.receive(now); }};
}

}  // namespace

int main() {
  double now = 0;
  const belay::LinkConditions bad{.lag = 0.075, .jitter = 0.02, .loss = 0.1};
  belay::SimulatedLink to_host(bad, 1);
  belay::SimulatedLink to_guest(bad, 2);
  const belay::Content content = belay::Content::of(*make_world(0), {}, "tug of war 1");

  const belay::Setup setup{.seed = 7, .players = 2, .content = content};
  const std::unique_ptr<belay::World> hosts_world = make_world(setup.seed);
  belay::Session host =
      belay::Session::host(make_transport(0, to_guest, to_host, now), *hosts_world, setup, {.last_tick = 600});

  std::unique_ptr<belay::World> guests_world;
  const auto begin = [&](const belay::Setup& sent) -> belay::World& {
    guests_world = make_world(sent.seed);
    guests_world->on_effect([](const belay::Effect& effect) {
      if (effect.status != belay::Effect::Status::confirm) return;
      std::cout << "tick " << effect.tick << ": a point for the " << effect.payload.as_string() << "\n";
    });
    return *guests_world;
  };
  belay::Session guest =
      belay::Session::join(make_transport(1, to_host, to_guest, now), {.host = 0, .content = content, .begin = begin});

  using Status = belay::Session::Status;
  while (host.status() != Status::ended || guest.status() != Status::ended) {
    now += 1.0 / 60;
    host.update(now, read_keys);
    guest.update(now, read_keys);
  }

  const bool agree = hosts_world->checksum() == guests_world->checksum();
  std::cout << "at tick " << guest.confirmed() << " the two worlds " << (agree ? "agree" : "differ") << "\n";
  return agree ? 0 : 1;
}
