using System;
using System.Threading;

namespace Throng
{
    /// <summary>The engine's job system. One of these serves one step at a time.</summary>
    public abstract class HostExecutor
    {
        static readonly Callback<ThrongExecutorExecute> execute = new Callback<ThrongExecutorExecute>(OnExecute);

        internal readonly Faults Faults = new Faults();

        /// <summary>The frame in progress, or zero.</summary>
        private protected IntPtr run;
        /// <summary>Threads that may be using it.</summary>
        int users;

        /// <summary>Has threads call <see cref="RunAny"/>. What it leaves undone runs on the thread that steps.</summary>
        protected abstract void Execute();

        /// <summary>Runs one chunk of any job that is ready, and never waits. Between frames it gives Over.</summary>
        public ThrongProgress RunAny(uint worker) =>
            Enter(out IntPtr frame) ? Leave(Native.throng_run_any(frame, worker)) : ThrongProgress.Over;

        /// <summary>Runs the next unclaimed chunk of a job, and returns whether there was one.</summary>
        public bool RunChunk(uint job, uint worker) =>
            Enter(out IntPtr frame) && Leave(Native.throng_run_chunk(frame, job, worker)) != 0;

        /// <summary><see cref="ThrongConstants.None"/> until the jobs before it have finished.</summary>
        public uint ChunkCount(uint job) =>
            Enter(out IntPtr frame) ? Leave(Native.throng_run_chunk_count(frame, job)) : ThrongConstants.None;

        /// <summary>Does not count a worker that polls between frames. The frame may still end, and be zero.</summary>
        bool Enter(out IntPtr frame)
        {
            frame = Volatile.Read(ref run);
            if (frame == IntPtr.Zero) return false;
            Interlocked.Increment(ref users);
            frame = Volatile.Read(ref run);
            return true;
        }

        T Leave<T>(T result)
        {
            Interlocked.Decrement(ref users);
            return result;
        }

        internal ThrongExecutor ToNative(IntPtr context) => new ThrongExecutor { Context = context, Execute = execute.Pointer };

        [MonoPInvokeCallback(typeof(ThrongExecutorExecute))]
        static void OnExecute(IntPtr context, IntPtr run)
        {
            var self = CallbackContext.Target<HostExecutor>(context);
            if (Interlocked.CompareExchange(ref self.run, run, IntPtr.Zero) != IntPtr.Zero)
            {
                self.Faults.Keep(new InvalidOperationException("The executor was running another world's frame."));
                return;
            }
            try { self.Execute(); }
            catch (Exception fault) { self.Faults.Keep(fault); }
            // The frame is freed on return, so a straggler must be out of it first.
            Interlocked.Exchange(ref self.run, IntPtr.Zero);
            while (Volatile.Read(ref self.users) != 0) Thread.Yield();
        }
    }

    public sealed unsafe partial class ThrongPool
    {
        /// <summary>An executor that runs frames on the pool's threads. Make it once and keep it.</summary>
        public HostExecutor CreateExecutor() => new Executor(this);

        sealed class Executor : HostExecutor
        {
            readonly ThrongPool pool;

            public Executor(ThrongPool pool) => this.pool = pool;

            protected override void Execute()
            {
                using var lease = Lease.ToRead(pool);
                ThrongExecutor native = Native.throng_pool_executor(lease.Pointer);
                ((delegate* unmanaged[Cdecl]<IntPtr, IntPtr, void>)native.Execute)(native.Context, run);
            }
        }
    }
}
