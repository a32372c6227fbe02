// A plant to start from: a heater warms a body that loses heat to the room.

#include <stdexcept>

#include <liftbench/plant/sim/combined.hpp>
#include <liftbench/plant/sim/plant_library.hpp>

namespace {

namespace sim = liftbench::sim;

class Body : public sim::Combined {
public:
    Body(sim::Coupled& parent, sim::PlantPorts& ports)
        : Combined{parent, "body"},
          capacity_{ports.parameter("capacity", "J/K", 100.0)},
          loss_{ports.parameter("loss", "W/K", 10.0)} {
        if (capacity_ <= 0 || loss_ <= 0)
            throw std::invalid_argument{"capacity and loss must be above 0"};
        ports.input("power", "W", power_port_);
        ports.input("room", "degC", room_port_, room_);
        ports.output("temperature", "degC", [this] { return temperature_.value(); });
    }

private:
    void derive() override {
        temperature_.set_derivative((power_ - loss_ * (temperature_.level() - room_)) / capacity_);
    }

    void receive() override {
        for (const double value : power_port_.values()) power_ = value;
        for (const double value : room_port_.values()) room_ = value;
    }

    double capacity_;
    double loss_;
    double power_ = 0;
    double room_ = 20;
    sim::Input<double> power_port_{*this};
    sim::Input<double> room_port_{*this};

    // Its derivative depends on itself, so it has a quantum. The error stays within that.
    sim::Variable temperature_{*this, "temperature", room_, 0.001};
};

class Heater {
public:
    explicit Heater(sim::PlantPorts& ports)
        : whole_{ports.simulator(), "plant"}, body_{whole_, ports} {}

private:
    sim::Coupled whole_;
    Body body_;
};

}  // namespace

LIFTBENCH_PLANT(Heater)
