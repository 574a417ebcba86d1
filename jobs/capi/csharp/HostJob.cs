using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Throng
{
    /// <summary>A job of the game's own. The world reads the fields once, when the job is added.</summary>
    public abstract class HostJob
    {
        public string Name;
        public string[] After = Array.Empty<string>();
        public string[] Before = Array.Empty<string>();
        /// <summary>Buffers of which each chunk gets the whole.</summary>
        public string[] Reads = Array.Empty<string>();
        /// <summary>Buffers of which each chunk gets its own rows.</summary>
        public string[] Writes = Array.Empty<string>();
        /// <summary>With 0 the job runs once, and gets the whole of what it writes.</summary>
        public int RowsPerChunk;
        /// <summary>Whether it uses <see cref="JobChunk.Queries"/>.</summary>
        public bool MakesQueries;

        /// <summary>Called from any worker, several at once. An exception fails the frame, and Step throws it.</summary>
        protected internal abstract void Run(JobChunk chunk);
    }

    /// <summary>What one call of a job works on.</summary>
    public readonly unsafe ref struct JobChunk
    {
        readonly ThrongChunk* chunk;
        readonly int reads;
        readonly int writes;

        internal JobChunk(ThrongChunk* chunk, int reads, int writes)
        {
            this.chunk = chunk;
            this.reads = reads;
            this.writes = writes;
        }

        public float Dt => chunk->Dt;
        public ulong Frame => chunk->Frame;
        public int FirstRow => (int)chunk->FirstRow;
        public int RowCount => (int)chunk->RowCount;
        public AgentQueries Queries => new AgentQueries(null, chunk->Queries);

        /// <summary>The buffer at this place in <see cref="HostJob.Reads"/>.</summary>
        public ReadOnlySpan<T> Read<T>(int index) where T : unmanaged => chunk->Spans[Check.Index(index, reads)].AsSpan<T>();

        /// <summary>The buffer at this place in <see cref="HostJob.Writes"/>.</summary>
        public Span<T> Write<T>(int index) where T : unmanaged => chunk->Spans[reads + Check.Index(index, writes)].AsSpan<T>();
    }

    /// <summary>A job in one world.</summary>
    sealed unsafe class AddedJob
    {
        static readonly Callback<ThrongJobDefRun> run = new Callback<ThrongJobDefRun>(OnRun);

        readonly HostJob job;
        readonly Faults faults;
        readonly int reads;
        readonly int writes;

        public AddedJob(HostJob job, Faults faults)
        {
            this.job = job;
            this.faults = faults;
            reads = job.Reads.Length;
            writes = job.Writes.Length;
        }

        public void Send(IntPtr world, IntPtr context, bool replace)
        {
            var texts = new List<IntPtr>();
            IntPtr Text(string text)
            {
                texts.Add(Marshal.StringToCoTaskMemUTF8(text));
                return texts[texts.Count - 1];
            }

            try
            {
                var accesses = new ThrongAccess[reads + writes];
                for (int at = 0; at < accesses.Length; ++at)
                {
                    string buffer = at < reads ? job.Reads[at] : job.Writes[at - reads];
                    accesses[at] = new ThrongAccess { Buffer = (byte*)Text(buffer), Writes = at >= reads };
                }
                IntPtr[] after = Array.ConvertAll(job.After, Text);
                IntPtr[] before = Array.ConvertAll(job.Before, Text);
                fixed (IntPtr* afterPointer = after, beforePointer = before)
                fixed (ThrongAccess* accessPointer = accesses)
                {
                    var def = new ThrongJobDef
                    {
                        Name = (byte*)Text(job.Name),
                        After = (byte**)afterPointer,
                        AfterCount = (nuint)after.Length,
                        Before = (byte**)beforePointer,
                        BeforeCount = (nuint)before.Length,
                        Accesses = accessPointer,
                        AccessCount = (nuint)accesses.Length,
                        RowsPerChunk = Check.Count(job.RowsPerChunk),
                        Context = context,
                        Run = run.Pointer,
                        Queries = job.MakesQueries,
                    };
                    ThrongError error;
                    ThrongStatus status = replace
                        ? Native.throng_replace_job(world, &def, &error)
                        : Native.throng_add_job(world, &def, &error);
                    Check.Status(status, &error);
                }
            }
            finally { texts.ForEach(Marshal.FreeCoTaskMem); }
        }

        [MonoPInvokeCallback(typeof(ThrongJobDefRun))]
        static byte OnRun(IntPtr context, ThrongChunk* chunk)
        {
            var self = CallbackContext.Target<AddedJob>(context);
            try
            {
                self.job.Run(new JobChunk(chunk, self.reads, self.writes));
                return 1;
            }
            catch (Exception fault)
            {
                self.faults.Keep(fault);
                return 0;
            }
        }
    }
}
