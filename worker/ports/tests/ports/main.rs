//! Ports on real engines, `nats-server` and `minio`. `WEIR_FULL_SIZE=1` runs the million FlowFiles and the 5 GB.

mod faults;
mod flows;
mod links;
mod replicas;
mod world;

fn full_size() -> bool {
    std::env::var_os("WEIR_FULL_SIZE").is_some()
}
