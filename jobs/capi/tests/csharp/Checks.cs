using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Threading;
using Throng;

/// <summary>With a header's path it prints the layouts, and otherwise checks the bindings.</summary>
static class Checks
{
    const float Dt = 1f / 60;

    public static void Require(bool holds, string what)
    {
        if (!holds) throw new Exception($"it is not so that {what}");
    }

    /// <summary>Debian's Mono lacks a ReadOnlySpan indexer that C# can call.</summary>
    static T At<T>(ReadOnlySpan<T> span, int index) => MemoryMarshal.GetReference(span.Slice(index, 1));

    static T Throws<T>(Action action) where T : Exception
    {
        try { action(); }
        catch (T fault) { return fault; }
        throw new Exception($"no {typeof(T).Name} was thrown");
    }

    /// <summary>A guard at the origin looks at a thief 10 m along x.</summary>
    static ThrongWorld NewGame(out ThrongAgent guard, out ThrongAgent thief)
    {
        var world = ThrongWorld.Create(ThrongWorldDef.Create(8));
        world.SetWantsToSee(0, 1, true);
        world.EnableQueries();
        var def = ThrongAgentDef.Create();
        def.HasSight = true;
        guard = world.Spawn(def);
        def = ThrongAgentDef.Create();
        def.Position = new(10, 0, 0);
        def.Faction = 1;
        def.HasBody = def.HasTarget = true;
        thief = world.Spawn(def);
        return world;
    }

    sealed class Job : HostJob
    {
        public Action Also;
        public int Neighbours;

        public Job(ThrongWorld world, params string[] after)
        {
            After = after;
            world.AddColumn("game.wärme", sizeof(float));
            Name = "game.heat";
            Reads = new[] { "agents.x" };
            Writes = new[] { "game.wärme" };
            RowsPerChunk = 1;
            MakesQueries = true;
            world.AddJob(this);
        }

        protected override void Run(JobChunk chunk)
        {
            chunk.Write<float>(0)[0] += At(chunk.Read<float>(0), chunk.FirstRow);
            Neighbours = chunk.Queries.Within(ThrongSearch.Create(default, 50), default);
            Also?.Invoke();
        }
    }

    sealed class Engine : HostExecutor, IHostRays, IHostSweeps, IHostProfiler
    {
        public float Wall = 5;
        public int Chunks, Sweeps, Opened, Closed;
        public Exception Fault;
        public bool HasThrown;

        protected override void Execute()
        {
            while (RunAny(0) == ThrongProgress.Ran) ++Chunks;
        }

        public void ClosestHits(ReadOnlySpan<ThrongRay> rays, Span<ThrongRayHit> hits)
        {
            HasThrown = Fault != null;
            if (HasThrown) throw Fault;
            for (int i = 0; i < rays.Length; ++i)
            {
                ThrongRay ray = At(rays, i);
                hits[i].Fraction = (Wall - ray.From.X) / (ray.To.X - ray.From.X);
            }
        }

        public void SweepCapsules(ReadOnlySpan<ThrongSweep> sweeps, Span<ThrongSweepHit> hits) => Sweeps += sweeps.Length;

        public void BeginZone(ReadOnlySpan<byte> name) => Opened += name.IndexOf((byte)'.') > 0 ? 1 : 0;

        public void EndZone(ReadOnlySpan<byte> name, uint items) => Closed += name.IndexOf((byte)'.') > 0 ? 1 : 0;
    }

    static void MisuseIsAnException()
    {
        var world = NewGame(out ThrongAgent guard, out ThrongAgent thief);
        var refused = Throws<ThrongException>(() => world.SetSpeed(thief, float.NaN));
        Require(refused.Status == ThrongStatus.InvalidArgument && refused.Message.Contains("speed"), "an error names its field");
        Throws<ArgumentException>(() => world.WriteVectors(ThrongVector.Position, new[] { guard, thief }, new ThrongVec3[1]));
        Throws<ArgumentException>(() => world.Queries.CastRays(new ThrongRay[2], new ThrongFilter[2], new ThrongCastHit[1]));
        Throws<ArgumentException>(() => world.Queries.WithinEach(new ThrongSearch[2], 3, new ThrongNeighbour[5], new nuint[2]));
        Throws<ArgumentException>(() => world.ReadBuffer<float>("agents.x\0", default));
        Throws<IndexOutOfRangeException>(() => _ = ThrongAgentDef.Create().Target.Points.Offsets[6]);
        Throws<ArgumentNullException>(() => world.AddPiece(null));
        world.Dispose();
        world.Dispose();
        Throws<ObjectDisposedException>(() => world.Step(Dt));
    }

    static void StructsCrossByValueAndByPointer()
    {
        using var world = NewGame(out ThrongAgent guard, out ThrongAgent thief);
        var def = ThrongObstacleDef.Create(world.AddCuboid(new(1, 3, 3)), new(5, 0, 0));
        def.UserData = 77;
        world.AddObstacle(def);
        var ray = ThrongRay.Create(new(0, 1, 0), new(9, 1, 0));
        Require(world.FirstHit(ray).Distance == 4 && !world.LineOfSight(ray), "the box blocks the ray");
        ray.Ignore[1] = 77;
        Require(world.LineOfSight(ray), "the ray ignores the box");
        Require(world.Explain(guard, thief).Text.Contains("obstacle"), "the explanation names the box");

        ThrongVec3[] corners = { new(0, 0, 9), new(0, 0, 30), new(21, 0, 9) };
        using var mesh = ThrongNavMesh.Create(ThrongNavMeshDef.Create(), corners, new uint[] { 0, 1, 2 });
        world.AddNavMesh(mesh);
        var way = new ThrongVec3[4];
        int count = world.FindRoute(new(2, 0, 11), new(6, 0, 15), null, way, out bool reaches);
        Require(count == 1 && reaches && way[0].Z == 15, "the route is straight");

        using var snapshot = ThrongSnapshot.Create();
        world.Save(snapshot);
        using ThrongBytes bytes = snapshot.ToBytes();
        using var loaded = ThrongSnapshot.FromBytes(bytes.ToArray());
        world.SetBody(thief, null);
        Throws<ThrongException>(() => world.BodyState(thief));
        world.Restore(loaded);
        Require(!world.BodyState(thief).Walking, "the body is back");
    }

    static void ALevelStreamsInTheHostsAxes()
    {
        var convention = new ThrongConvention { Axes = ThrongAxes.ZUpLeftHanded, UnitsPerMetre = 100 };
        using var world = ThrongWorld.CreateIn(convention, ThrongWorldDef.Create(8));
        ThrongVec3[] corners = { new(0, 0, 50), new(2000, 0, 50), new(0, 2000, 50) };
        uint[] indices = { 0, 1, 2 };
        using var edit = ThrongLevelEdit.Create(world);
        var loader = new Thread(() =>
        {
            using var piece = ThrongPiece.Create(corners, indices, convention: convention);
            using var mesh = ThrongNavMesh.Create(ThrongNavMeshDef.Create(), corners, indices, convention: convention);
            edit.AddNavMesh(edit.AddPiece(piece), mesh);
        });
        loader.Start();
        world.Step(Dt);
        loader.Join();
        world.ApplyLevelEdit(edit);
        var above = new ThrongVec3(300, 400, 150);
        Require(Math.Abs(world.FirstHit(ThrongRay.Create(above, new(300, 400, 0))).Distance - 100) < 0.01f, "the floor is there");
        Require(Math.Abs(world.NearestWalkable(above, 200, null).Position.Z - 50) < 0.01f, "the mesh is there");
    }

    static void CallbacksSurviveCollectionAndTheirExceptionsComeBack()
    {
        using var world = NewGame(out ThrongAgent guard, out ThrongAgent thief);
        var engine = new Engine();
        var physics = new HostPhysics(engine, null);
        var job = new Job(world) { Also = GC.Collect };
        world.WriteBuffer<float>("game.wärme", new float[] { 7, 7 });
        world.SetProfiler(engine);
        for (int frame = 0; frame < 15; ++frame) world.Step(Dt, engine, physics);
        Require(world.Sighting(guard, thief).Visibility == ThrongVisibility.Hidden, "the engine's wall hides the thief");
        var heat = new float[2];
        Require(world.ReadBuffer<float>("game.wärme", heat) == 2 && heat[(int)world.AgentState(thief).Row] == 7 + 150, "the job ran");
        var last = world.JobInfo(world.JobCount() - 1);
        Require(last.Name == "game.heat" && last.Chunked && last.After.Length > 0, "the job is listed");
        Require(job.Neighbours == 2 && engine.Chunks > 15, "the job made its query, on the engine's executor");
        Require(engine.Opened == engine.Closed && engine.Closed >= 15 * world.JobCount(), "each job had a zone");
        Require(engine.RunAny(0) == ThrongProgress.Over, "a late worker finds no frame");

        job.Also = null;
        engine.Fault = new TimeoutException();
        Throws<TimeoutException>(() => { for (int frame = 0; frame < 15; ++frame) world.Step(Dt, engine, physics); });
        job.Also = () =>
        {
            Throws<InvalidOperationException>(world.Dispose);
            world.Despawn(thief);
        };
        Require(Throws<InvalidOperationException>(() => world.Step(Dt)).Message.Contains("in use"), "re-entry is refused");
        Require(Throws<ThrongException>(() => world.Step(Dt)).Status == ThrongStatus.JobFailed, "the frame failed");
    }

    static void ASecondExceptionOfOneFrameIsNotLeftForALaterOne()
    {
        using var world = NewGame(out _, out _);
        var engine = new Engine { Fault = new TimeoutException() };
        var physics = new HostPhysics(engine, null);
        _ = new Job(world, "sight.finish") { Also = () => { if (engine.HasThrown) throw new FormatException(); } };
        Throws<FormatException>(() => { for (int frame = 0; frame < 15; ++frame) world.Step(Dt, null, physics); });
        engine.Fault = null;
        using var next = NewGame(out _, out _);
        next.Step(Dt, null, physics);
    }

    /// <summary>Its worker never stops, so it is often inside a chunk when Execute returns.</summary>
    sealed class Straggler : HostExecutor
    {
        protected override void Execute() => Thread.Yield();
    }

    static void AWorkerMayOutliveTheFrame()
    {
        using var alone = NewGame(out _, out _);
        using var helped = NewGame(out _, out _);
        var executor = new Straggler();
        using var stop = new CancellationTokenSource();
        var worker = new Thread(() => { while (!stop.IsCancellationRequested) executor.RunAny(1); }) { IsBackground = true };
        worker.Start();
        for (int frame = 0; frame < 200; ++frame)
        {
            alone.Step(Dt);
            helped.Step(Dt, executor);
        }
        stop.Cancel();
        worker.Join();
        Require(alone.StateHash() == helped.StateHash(), "the worker changed no result");
    }

    static void AFrameMakesNoGarbage()
    {
        using var world = NewGame(out ThrongAgent guard, out ThrongAgent thief);
        using var pool = ThrongPool.Create(1);
        using var snapshot = ThrongSnapshot.Create();
        var engine = new Engine();
        var physics = new HostPhysics(engine, engine);
        HostExecutor[] executors = { null, engine, pool.CreateExecutor() };
        var names = new Dictionary<ThrongAgent, int> { [guard] = 0, [thief] = 1 };
        new Job(world);
        world.SetProfiler(engine);

        void Frame(int number)
        {
            Span<ThrongAgent> agents = stackalloc ThrongAgent[2];
            Span<ThrongVec3> positions = stackalloc ThrongVec3[2];
            world.Agents(agents);
            world.WriteVectors(ThrongVector.Facing, agents, stackalloc ThrongVec3[] { new(1, 0, 0), new(1, 0, 0) });
            world.SetPath(thief, stackalloc ThrongVec3[] { new(20, 0, 0) });
            world.Step(Dt, executors[number % 3], physics);
            world.DrawnPositions(0, positions);
            world.SightEvents(stackalloc ThrongSightEvent[4]);
            world.Queries.Nearest(ThrongSearch.Create(positions[names[agents[1]]], 5), stackalloc ThrongNeighbour[2]);
            world.ReadBuffer("game.wärme", stackalloc float[2]);
            world.Save(snapshot);
        }

        for (int frame = 0; frame < 30; ++frame) Frame(frame);
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int frame = 0; frame < 300; ++frame) Frame(frame);
        long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
        Require(garbage == 0 && engine.Sweeps > 0, $"300 frames make no garbage: {garbage} bytes");
        GC.KeepAlive(new byte[100]);
        Require(GC.GetAllocatedBytesForCurrentThread() - before >= 100, "the runtime counts garbage");
    }

    /// <summary>Each delegate that the bindings keep for C.</summary>
    static void CallbacksSuitIl2Cpp()
    {
        var kept = typeof(Native).Assembly.GetTypes()
            .SelectMany(type => type.GetFields(BindingFlags.Static | BindingFlags.NonPublic))
            .Where(field => field.FieldType.Name == "Callback`1")
            .Select(field => ((Delegate)field.FieldType.GetField("Method").GetValue(field.GetValue(null))).Method)
            .ToList();
        Require(kept.Count > 0, "there are callbacks");
        foreach (MethodInfo method in kept)
        {
            bool marked = method.GetCustomAttributes().Any(it => it.GetType().Name == "MonoPInvokeCallbackAttribute");
            Require(method.IsStatic && marked, $"{method.Name} is static and marked");
        }
    }

    static void Main(string[] arguments)
    {
        if (arguments.Length == 1)
        {
            Layouts.Print(File.ReadAllText(arguments[0]));
            return;
        }
        MisuseIsAnException();
        StructsCrossByValueAndByPointer();
        ALevelStreamsInTheHostsAxes();
        CallbacksSurviveCollectionAndTheirExceptionsComeBack();
        ASecondExceptionOfOneFrameIsNotLeftForALaterOne();
        AWorkerMayOutliveTheFrame();
        AFrameMakesNoGarbage();
        CallbacksSuitIl2Cpp();
        Console.WriteLine("the C# bindings passed");
    }
}
