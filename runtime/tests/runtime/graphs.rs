//! What compiling refuses, and what a running job may touch.

use throng_runtime::{
    Buffer, ChunkList, Graph, GraphError, JobContext, Layout, RunOptions, Serial, Store, Threaded,
};

type JobDef = throng_runtime::JobDef<()>;

fn store() -> (Store, Buffer<u32>, Buffer<u32>) {
    let mut layout = Layout::new();
    let a = layout.state("apples", 10);
    let b = layout.state("beans", 10);
    (Store::new(layout, None).unwrap(), a, b)
}

fn refusal(jobs: Vec<JobDef>) -> String {
    Graph::compile(jobs, &store().0).err().expect("the graph should be refused").to_string()
}

#[test]
fn a_cycle_is_refused_with_its_jobs_alone() {
    let jobs = vec![
        JobDef::new("bystander").after("a"),
        JobDef::new("a").after("b"),
        JobDef::new("b").after("c"),
        JobDef::new("c").after("a"),
    ];
    assert_eq!(refusal(jobs), "jobs wait for each other in a cycle: `a` after `b` after `c`");
}

#[test]
fn bad_names_and_declarations_are_refused() {
    let (_, apples, _) = store();
    assert!(refusal(vec![JobDef::new("a"), JobDef::new("a")]).contains("already a job named `a`"));
    assert!(refusal(vec![JobDef::new("a").before("ghost")]).contains("`ghost`"));
    assert!(refusal(vec![JobDef::new("a").reads(apples).writes(apples)]).contains("declared twice"));
    assert!(
        refusal(vec![JobDef::new("a").writes(apples).chunked(|_, _| 2, |_, _| {})]).contains("writes_chunks")
    );
    assert!(refusal(vec![JobDef::new("a").exclusive(|_, _| {}), JobDef::new("b")]).contains("`a` and `b`"));
}

/// The oracle finds orderings by Floyd-Warshall, and conflicts by trying every pair.
#[test]
fn a_random_graph_compiles_exactly_when_every_conflict_is_ordered() {
    let mut rng = fastrand::Rng::with_seed(4);
    let (store, apples, beans) = store();
    let mut accepted = 0;
    for _ in 0..2000 {
        const JOBS: usize = 5;
        let mut ordered = [[false; JOBS]; JOBS];
        let access: [[u8; 2]; JOBS] = std::array::from_fn(|_| [rng.u8(..4), rng.u8(..4)]);
        let mut jobs = Vec::new();
        for index in 0..JOBS {
            let mut job = JobDef::new(index.to_string());
            for (earlier, row) in ordered[..index].iter_mut().enumerate() {
                row[index] = rng.bool();
                job = if row[index] { job.after(earlier.to_string()) } else { job };
            }
            for (buffer, access) in [apples, beans].into_iter().zip(access[index]) {
                job = [job.clone().writes(buffer), job.clone().reads(buffer), job]
                    [usize::from(access.min(2))]
                .clone();
            }
            jobs.push(job);
        }
        rng.shuffle(&mut jobs);
        for (via, from, to) in (0..JOBS.pow(3)).map(|n| (n / JOBS / JOBS, n / JOBS % JOBS, n % JOBS)) {
            ordered[from][to] |= ordered[from][via] && ordered[via][to];
        }
        let races = |a: usize, b: usize, buffer: usize| {
            a != b && !ordered[a][b] && !ordered[b][a] && access[a][buffer] == 0 && access[b][buffer] <= 1
        };
        match Graph::compile(jobs, &store) {
            Ok(_) => {
                accepted += 1;
                assert!((0..2 * JOBS * JOBS).all(|n| !races(n % JOBS, n / JOBS % JOBS, n / JOBS / JOBS)));
            }
            Err(GraphError::Conflict { first, second, buffer }) => {
                let a = first.parse().unwrap();
                let b = second.parse().unwrap();
                let buffer = usize::from(buffer == "beans");
                assert!(races(a, b, buffer) || races(b, a, buffer));
            }
            Err(other) => panic!("{other}"),
        }
    }
    assert!((200..1800).contains(&accepted), "{accepted}");
}

fn failure(job: JobDef) -> String {
    let (mut store, apples, _) = store();
    store.get_mut(apples)[..3].copy_from_slice(&[0, 5, 4]);
    let mut graph = Graph::compile(vec![job], &store).unwrap();
    graph.run(&mut store, &(), &Serial, RunOptions::default()).unwrap_err().to_string()
}

#[test]
fn a_job_cannot_touch_what_it_did_not_declare() {
    let (_, apples, beans) = store();
    let job = || JobDef::new("thief").reads(apples);
    assert_eq!(
        failure(job().once(move |job, _| _ = job.read(beans))),
        "job `thief` panicked: buffer `beans`: the job reads it without having declared so"
    );
    assert!(failure(job().once(move |job, _| _ = job.write(apples))).contains("writes it without"));
    assert!(failure(job().once(move |job, _| _ = job.scatter(apples))).contains("scatters into it without"));
    assert!(
        failure(job().writes(beans).once(move |job, _| _ = job.read(beans))).contains("reads it without")
    );
    assert!(
        failure(job().writes(beans).once(move |job, _| _ = (job.write(beans), job.write(beans))))
            .contains("twice")
    );
    let writes_while_counting = move |job: &JobContext<'_>, _: &()| job.write(beans).len();
    assert!(
        failure(job().writes_chunks(beans, 1).chunked(writes_while_counting, |_, _| {}))
            .contains("writes it")
    );
    assert!(
        failure(job().writes_ranges(beans, apples).chunked(|_, _| 2, |_, _| {})).contains("offsets decrease")
    );
}

#[test]
fn a_buffer_found_as_bytes_is_still_shared_out_by_rows() {
    let (mut store, apples, _) = store();
    let bytes = store.find::<u8>("apples").unwrap();
    assert!(store.find::<u16>("apples").is_none());
    let job = JobDef::new("fill")
        .writes_chunks(bytes, 4)
        .chunked(|_, _| 3, move |job, _| job.write(bytes).fill(job.chunk() as u8));
    Graph::compile(vec![job], &store).unwrap().run(&mut store, &(), &Serial, RunOptions::default()).unwrap();
    assert_eq!(store.get(apples), [0, 0, 0, 0, 1, 1, 1, 1, 2, 2].map(|byte| byte * 0x0101_0101));
    assert!(
        failure(JobDef::new("mix").scatters(bytes).once(move |job, _| _ = job.scatter(bytes)))
            .contains("another type")
    );
}

#[test]
fn chunks_follow_an_earlier_jobs_output_and_keep_their_order() {
    let mut layout = Layout::new();
    let offsets = layout.scratch::<u32>("offsets", 11);
    let owner = layout.state::<u32>("owner", 60);
    let reversed = layout.state::<[u16; 3]>("reversed", 10);
    let list = ChunkList::<u32>::declare(&mut layout, "list", 10, 2);
    let mut store = Store::new(layout, None).unwrap();
    let plan = JobDef::new("plan").writes(offsets).once(move |job, _| {
        job.write(offsets).copy_from_slice(&[0, 0, 1, 3, 6, 10, 15, 21, 28, 36, 7]);
    });
    let fill =
        JobDef::new("fill").after("plan").writes_ranges(owner, offsets).scatters(reversed).appends(list);
    let fill = fill.chunked(
        move |job, _| job.read(offsets)[10] as usize,
        move |job, _| {
            let chunk = job.chunk();
            job.write(owner).fill(chunk as u32);
            job.scatter(reversed).set(9 - chunk, [chunk as u16; 3]);
            let mut writer = list.writer(job, 1);
            (0..chunk % 4).for_each(|_| _ = writer.push(chunk as u32));
        },
    );
    let mut graph = Graph::compile(vec![fill, plan], &store).unwrap();
    graph.run(&mut store, &(), &Threaded::with_threads(3), RunOptions::default()).unwrap();

    let expected: Vec<u32> = (0..7).flat_map(|chunk| vec![chunk; chunk as usize]).chain([0; 39]).collect();
    assert_eq!(store.get(owner), expected);
    assert_eq!(
        store.get(reversed).iter().map(|item| item[2]).collect::<Vec<_>>(),
        [0, 0, 0, 6, 5, 4, 3, 2, 1, 0]
    );
    assert_eq!(list.iter(&store, 1).copied().collect::<Vec<_>>(), [1, 2, 2, 3, 3, 5, 6, 6]);
    assert_eq!((list.dropped(&store, 1), list.iter(&store, 2).count()), (1, 0));
}
