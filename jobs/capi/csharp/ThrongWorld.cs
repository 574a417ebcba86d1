using System;
using System.Collections.Generic;

namespace Throng
{
    public sealed unsafe partial class ThrongWorld
    {
        /// <summary>What its jobs and its profiler throw.</summary>
        internal readonly Faults Faults = new Faults();
        readonly List<CallbackContext> jobs = new List<CallbackContext>();
        CallbackContext profiler;

        /// <summary>Who is where. Call <see cref="EnableQueries"/> first.</summary>
        public AgentQueries Queries => new AgentQueries(this, default);

        /// <summary>Refused unless it is ordered against all that it conflicts with.</summary>
        public void AddJob(HostJob job) => Send(job, replace: false);

        /// <summary>Puts a job in place of the one with its name, whose edges it keeps.</summary>
        public void ReplaceJob(HostJob job) => Send(job, replace: true);

        void Send(HostJob job, bool replace)
        {
            using var lease = Lease.ToWrite(this);
            var added = new AddedJob(job ?? throw new ArgumentNullException(nameof(job)), Faults);
            var context = new CallbackContext(added);
            jobs.Add(context);
            added.Send(lease.Pointer, context.Pointer, replace);
        }

        /// <summary>A job's name, and the jobs that it waits for, each of which has a lower index.</summary>
        public (string Name, uint[] After, bool Chunked) JobInfo(uint job)
        {
            using var lease = Lease.ToRead(this);
            ThrongJobInfo info;
            ThrongError error;
            Check.Status(Native.throng_job_info(lease.Pointer, job, &info, &error), &error);
            return (info.Name.ToString(), new ReadOnlySpan<uint>(info.After, (int)info.AfterCount).ToArray(), info.Chunked);
        }

        /// <summary>Copies what fits of any buffer, and returns its whole length. A column is in row order.</summary>
        public int ReadBuffer<T>(string name, Span<T> values) where T : unmanaged
        {
            using var lease = Lease.ToRead(this);
            Span<T> buffer = Find(lease, name, toWrite: false).AsSpan<T>();
            buffer.Slice(0, Math.Min(buffer.Length, values.Length)).CopyTo(values);
            return buffer.Length;
        }

        /// <summary>Overwrites the whole of one of the host's own buffers.</summary>
        public void WriteBuffer<T>(string name, ReadOnlySpan<T> values) where T : unmanaged
        {
            using var lease = Lease.ToWrite(this);
            Span<T> buffer = Find(lease, name, toWrite: true).AsSpan<T>();
            Check.SameLength(values.Length, buffer.Length, nameof(values));
            values.CopyTo(buffer);
        }

        static ThrongSpan Find(Lease world, string name, bool toWrite)
        {
            byte* room = stackalloc byte[Utf8.Room(name)];
            ThrongSpan span;
            ThrongError error;
            ThrongStatus status = toWrite
                ? Native.throng_buffer_mut(world.Pointer, Utf8.Encode(name, room), &span, &error)
                : Native.throng_buffer(world.Pointer, Utf8.Encode(name, room), &span, &error);
            Check.Status(status, &error);
            return span;
        }

        /// <summary>Null stops profiling.</summary>
        public void SetProfiler(IHostProfiler next)
        {
            using var lease = Lease.ToWrite(this);
            var context = new CallbackContext(next == null ? null : new AddedProfiler(next, Faults));
            AddedProfiler.Send(lease.Pointer, context.Pointer);
            profiler.Dispose();
            profiler = context;
        }

        private protected override void Release()
        {
            jobs.ForEach(job => job.Dispose());
            profiler.Dispose();
        }
    }

    /// <summary>Queries of a world between frames, or of a job's chunk.</summary>
    public readonly unsafe ref partial struct AgentQueries
    {
        readonly ThrongWorld world;
        readonly ThrongQueries ofJob;

        internal AgentQueries(ThrongWorld world, ThrongQueries ofJob)
        {
            this.world = world;
            this.ofJob = ofJob;
        }

        Lease Borrow(out ThrongQueries queries)
        {
            Lease lease = world == null ? default : Lease.ToRead(world);
            queries = world == null ? ofJob : Native.throng_queries(lease.Pointer);
            return lease;
        }
    }
}
