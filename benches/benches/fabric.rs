//! The engine's cost for each MAD, and each job at two sizes, ten times apart.

use benches::{Mirror, Subject, WORK};
use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use ibmad::wire::{DrPath, PortInfo};
use ibmad::{Client, Options, Request};

fn engine(criterion: &mut Criterion) {
    let request = |n: u32| {
        let path = DrPath::new(&[1, (n % 36) as u8 + 1, (n / 36 % 36) as u8 + 1]).unwrap();
        Request::get::<PortInfo>(path, n / 1296)
    };
    let requests: Vec<_> = (0..10_000).map(request).collect();
    let mut client = Client::new(Mirror::default(), Options::default()).unwrap();

    let mut group = criterion.benchmark_group("engine");
    group.throughput(Throughput::Elements(requests.len() as u64));
    group.bench_function("10,000 SMPs", |bencher| {
        bencher.iter(|| client.for_each(&requests, |_, it| assert!(it.reply.is_ok())).unwrap());
    });
}

fn jobs(criterion: &mut Criterion) {
    // 612 and 6,468 nodes.
    let mut subjects = [12, 28].map(Subject::fat_tree);
    for &(name, job) in WORK {
        let mut group = criterion.benchmark_group(name);
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        for subject in &mut subjects {
            group.throughput(Throughput::Elements(subject.nodes() as u64));
            let id = BenchmarkId::new("nodes", subject.nodes());
            group.bench_function(id, |bencher| bencher.iter(|| job(subject)));
        }
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    engine(&mut criterion);
    jobs(&mut criterion);
    criterion.final_summary();
}
