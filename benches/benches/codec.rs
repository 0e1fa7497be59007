//! Encoding and decoding, beside libibmad. Both sides write every value to memory.

use std::hint::black_box;

use criterion::Criterion;
use ibmad::wire::DrPath;
use libibmad::*;

fn decode<const N: usize>(
    criterion: &mut Criterion,
    name: &str,
    ours: impl Fn(&[u8]) -> Option<[u64; N]>,
    fields: &[MAD_FIELDS],
) {
    assert_eq!(fields.len(), N, "both must decode as many fields");
    let (library, mut bytes) = (library(), [0; 256]);
    fastrand::Rng::with_seed(1).fill(&mut bytes);

    let mut group = criterion.benchmark_group(format!("decode {name}"));
    // By reference, or the time would be mostly that of copying the values once more.
    group.bench_function("ibmad", |bencher| {
        bencher.iter(|| _ = black_box(&ours(black_box(&bytes))));
    });
    group.bench_function("libibmad", |bencher| {
        let mut value = [0; 256];
        bencher.iter(|| fields.iter().for_each(|&field| library.decode(&bytes, field, &mut value)));
    });
}

fn decoding(criterion: &mut Criterion) {
    decode(criterion, "PortInfo", benches::port_info, &port_info_fields());
    decode(criterion, "PortCounters", benches::port_counters, &port_counters_fields());
}

fn encoding(criterion: &mut Criterion) {
    let (library, path) = (library(), DrPath::new(&[1, 21, 35, 3, 17]).unwrap());
    let mut rpc = ib_rpc_t {
        mgtclass: IB_SMI_DIRECT_CLASS as i32,
        method: IB_MAD_METHOD_GET as i32,
        attr: ib_attr_t { id: IB_ATTR_PORT_INFO, mod_: 7 },
        trid: 99,
        ..Default::default()
    };
    let mut route = ib_dr_path_t { cnt: 5, ..Default::default() };
    route.p[1..=5].copy_from_slice(path.ports());
    assert_eq!(benches::directed_smp(&path, 7, 99).bytes(), library.encode(&mut rpc, &mut route));

    let mut group = criterion.benchmark_group("encode a directed-route SMP");
    // By reference on both sides, for the same reason.
    group.bench_function("ibmad", |bencher| {
        let encode = || benches::directed_smp(black_box(&path), black_box(7), black_box(99));
        bencher.iter(|| _ = black_box(&encode()));
    });
    group.bench_function("libibmad", |bencher| {
        bencher.iter(|| _ = black_box(&library.encode(&mut rpc, &mut route)));
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    decoding(&mut criterion);
    encoding(&mut criterion);
    criterion.final_summary();
}
