// The scene of samples/scenes/src/courtyard.rs, with no unsafe code. It prints the state hash that the other hosts print.
using System;
using System.Collections.Generic;
using Throng;

static class Courtyard
{
    const uint Side = 32, Lane = 3, PillarSpacing = 12, Frames = 120;
    const float Dt = 1f / 64;

    static void AddLevel(ThrongWorld world)
    {
        const float low = -4, high = Lane * Side + 4;
        var vertices = new List<ThrongVec3> { new(low, 0, low), new(high, 0, low), new(low, 0, high), new(high, 0, high) };
        var indices = new List<uint> { 0, 1, 3, 0, 3, 2 };
        uint[] walls = { 0, 1, 5, 0, 5, 4, 1, 3, 7, 1, 7, 5, 3, 2, 6, 3, 6, 7, 2, 0, 4, 2, 4, 6 };
        for (uint z = 1; z < Lane * Side; z += PillarSpacing)
        {
            for (uint x = 1; x < Lane * Side; x += PillarSpacing)
            {
                foreach (uint corner in walls) indices.Add(corner + (uint)vertices.Count);
                for (uint bits = 0; bits < 8; ++bits) vertices.Add(new(x + (bits & 1), 3 * (bits >> 2), z + (bits >> 1 & 1)));
            }
        }
        using var piece = ThrongPiece.Create(vertices.ToArray(), indices.ToArray());
        world.AddPiece(piece);
    }

    static ThrongVec3 At(uint column, uint row) => new(Lane * column, 0, Lane * row);

    static void AddAgents(ThrongWorld world)
    {
        world.SetWantsToSee(0, 1, true);
        world.SetWantsToSee(1, 0, true);
        world.SetViewers(new[] { At(0, 0) });
        for (uint index = 0; index < Side * Side; ++index)
        {
            uint column = index % Side, row = index / Side;
            uint toColumn = (7 * column + 3) % Side, toRow = (5 * row + 1) % Side;
            var def = ThrongAgentDef.Create();
            def.Position = At(column, row);
            def.Facing = new(0, 0, -1);
            def.Faction = (byte)(index % 2);
            def.HasBody = def.HasSight = def.HasTarget = true;
            world.SetPath(world.Spawn(def), new[] { At(toColumn, row), At(toColumn, toRow) });
        }
    }

    static void Main()
    {
        using var world = ThrongWorld.Create(ThrongWorldDef.Create(Side * Side));
        using var pool = ThrongPool.Create(2);
        HostExecutor threads = pool.CreateExecutor();
        AddLevel(world);
        AddAgents(world);

        var positions = new ThrongVec3[Side * Side];
        var events = new ThrongSightEvent[4096];
        int sightings = 0;
        for (uint frame = 0; frame < Frames; ++frame)
        {
            world.Step(Dt, threads);
            world.DrawnPositions(0, positions);
            int count = Math.Min(world.SightEvents(events), events.Length);
            foreach (ThrongSightEvent happened in events.AsSpan(0, count))
                if (happened.Kind == ThrongSightEventKind.Seen) ++sightings;
        }
        Console.WriteLine($"{sightings} sightings");
        Console.WriteLine($"state hash {world.StateHash():x16}");
    }
}
