//! `consumers`: does the real consumer accept all the HLSL, GLSL and WGSL that argotc writes without an error?

mod excuses;
mod inputs;
mod tools;

use crate::options::Options;
use crate::{Result, root};
use argotc::{Format, Module, Request};
use argotc_base::Stage;
use inputs::{Shader, Source};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use tools::{Cache, Job, Tool};

pub const USAGE: &str = "[--profile NAME]... [--cases MANIFEST] [--random COUNT] [--names FILE] [--spirv] [--flags FLAGS] [--every N] [--filter TEXT] [--cache FOLDER] [--verbose] [FOLDER]...";

const PROFILES: [&str; 7] = ["wgsl", "gl_430", "gl_450", "gles_300", "gles_310", "sm_5_0", "sm_5_1"];

/// The stages that are linked, in the order of the pipeline.
const PIPELINE: [Stage; 5] = [Stage::Vertex, Stage::Hull, Stage::Domain, Stage::Geometry, Stage::Fragment];

/// Where each message was given.
type Messages = BTreeMap<String, Vec<String>>;

struct Sweep {
    profile: String,
    tool: Tool,
    /// Each entry point that was written, under its name.
    shaders: Vec<(String, Shader, Job)>,
    /// The positions in `shaders` of the stages that make a pipeline.
    pipelines: Vec<(String, Vec<usize>)>,
    not_written: Messages,
}

impl Sweep {
    fn new(profile: String) -> Result<Sweep> {
        let tool = match profile.split('_').next() {
            Some("wgsl") => Tool::Tint,
            Some("gl" | "gles") => Tool::Mesa,
            _ if profile.starts_with("sm_5_") => Tool::Fxc,
            _ => return Err(format!("no consumer is known for the profile `{profile}`").into()),
        };
        Ok(Sweep { profile, tool, shaders: Vec::new(), pipelines: Vec::new(), not_written: Messages::new() })
    }

    fn write(&mut self, source: &Source, shaders: &[(Rc<Module>, Shader)]) {
        let mut written = Vec::new();
        for (module, shader) in shaders {
            let request = match self.tool {
                Tool::Tint => Request::new(Format::Wgsl),
                Tool::Mesa => Request::new(Format::Glsl).flags(["-profile", &self.profile]),
                Tool::Fxc => Request::new(Format::Hlsl).flags(["-profile", &self.profile]),
            };
            let name = format!("{} {}", source.name, shader.stage.name());
            match module.compile(&request.flags(&shader.flags)) {
                Ok(output) => {
                    let text = String::from_utf8_lossy(output.bytes()).into_owned();
                    written.push((PIPELINE.iter().position(|&it| it == shader.stage), self.shaders.len()));
                    self.shaders.push((
                        name,
                        shader.clone(),
                        Job { profile: self.profile.clone(), texts: vec![(shader.stage, text)] },
                    ));
                }
                Err(error) => self.not_written.entry(headline(&error.to_string())).or_default().push(name),
            }
        }
        written.sort_unstable();
        let places: Vec<Option<usize>> = written.iter().map(|&(place, _)| place).collect();
        let is_pipeline = source.is_whole
            && places.len() == shaders.len()
            && places.is_sorted_by(|earlier, later| earlier < later)
            && (places.first(), places.last()) == (Some(&Some(0)), Some(&Some(PIPELINE.len() - 1)));
        if is_pipeline && self.tool != Tool::Tint {
            self.pipelines.push((format!("{} linked", source.name), written.iter().map(|&(_, at)| at).collect()));
        }
    }

    /// Whether slangc does no better with these stages. SPIR-V may have a race, and its stages should link.
    fn is_source_at_fault(&self, cache: &Cache, stages: &[usize]) -> Result<bool> {
        let mut jobs = Vec::new();
        for shader in stages.iter().map(|&at| &self.shaders[at].1) {
            if shader.is_imported() {
                return Ok(stages.len() == 1);
            }
            let Some(text) = shader.hlsl_by_slangc("sm_5_0")? else { return Ok(true) };
            jobs.push(Job { profile: self.profile.clone(), texts: vec![(shader.stage, text)] });
        }
        let jobs: Vec<&Job> = jobs.iter().collect();
        let is_refused = |verdicts: Vec<tools::Verdict>| verdicts.iter().any(|it| it.complaint.is_some());
        Ok(is_refused(cache.verdicts(self.tool, &jobs)?)
            || (jobs.len() > 1 && is_refused(cache.link(self.tool, &[jobs])?)))
    }

    /// Prints the verdicts, and gives the count of faults.
    fn judge(mut self, cache: &Cache, is_verbose: bool) -> Result<usize> {
        let jobs: Vec<&Job> = self.shaders.iter().map(|(.., job)| job).collect();
        let mut verdicts = cache.verdicts(self.tool, &jobs)?;
        self.pipelines.retain(|(_, stages)| stages.iter().all(|&at| verdicts[at].complaint.is_none()));
        let stages = |(_, stages): &(String, Vec<usize>)| stages.iter().map(|&at| jobs[at]).collect();
        verdicts.extend(cache.link(self.tool, &self.pipelines.iter().map(stages).collect::<Vec<Vec<&Job>>>())?);

        let alone = self.shaders.iter().enumerate().map(|(at, (name, ..))| (name, vec![at]));
        let linked = self.pipelines.iter().map(|(name, stages)| (name, stages.clone()));
        let (mut refused, mut excused) = (Messages::new(), Messages::new());
        for ((name, stages), verdict) in alone.chain(linked).zip(&verdicts) {
            let Some(complaint) = &verdict.complaint else { continue };
            let (list, key) = match excuses::find(self.tool, complaint) {
                Some(it) if !it.blames_source || self.is_source_at_fault(cache, &stages)? => {
                    (&mut excused, it.reason.into())
                }
                _ => (&mut refused, headline(complaint)),
            };
            list.entry(key).or_default().push(format!("{name} ({})", verdict.files));
        }
        // A crash of ours is no reasoned refusal.
        refused.extend(self.not_written.extract_if(.., |message, _| message.contains("internal compiler error")));
        let [faults, excuses, errors] =
            [&refused, &excused, &self.not_written].map(|all| all.values().map(Vec::len).sum::<usize>());
        println!(
            "{}: of {} entry points and {} pipelines, {faults} are refused and {excuses} excused; {errors} more are errors",
            self.profile,
            self.shaders.len(),
            self.pipelines.len()
        );
        let shown = if is_verbose { 3 } else { 0 };
        list("REFUSED", &refused, 3);
        list("excused", &excused, shown);
        if is_verbose {
            list("error", &self.not_written, 1);
        }
        Ok(faults)
    }
}

fn list(kind: &str, messages: &Messages, shown: usize) {
    for (message, places) in messages {
        println!("  {kind} {}: {message}", places.len());
        places.iter().take(shown).for_each(|place| println!("      {place}"));
    }
}

/// A message's first error without its place, so that equal ones count together.
fn headline(message: &str) -> String {
    let line = message.lines().find_map(|line| line.find("error").map(|at| &line[at..]));
    let line = line.or(message.lines().next()).unwrap_or_default();
    let is_plain = |word: &&str| !word.contains(|it: char| it.is_ascii_digit()) || word.starts_with('X');
    line.split(' ').filter(is_plain).collect::<Vec<_>>().join(" ")
}

pub fn run(arguments: &[String]) -> Result {
    let mut options = Options::new(arguments);
    let mut profiles =
        std::iter::from_fn(|| options.value("--profile").transpose()).collect::<Result<Vec<String>>>()?;
    if profiles.is_empty() {
        profiles = PROFILES.map(String::from).into();
    }
    let (cases, random): (Option<PathBuf>, _) = (options.value("--cases")?, options.value("--random")?.unwrap_or(0));
    let (every, filter): (usize, Option<String>) = (options.value("--every")?.unwrap_or(1), options.value("--filter")?);
    let flags: String = options.value("--flags")?.unwrap_or_default();
    let cache = Cache::open(options.value("--cache")?.unwrap_or(root().join("target/consumers")))?;
    let [is_spirv, is_verbose] = ["--spirv", "--verbose"].map(|name| options.flag(name));
    let mut sources = inputs::random(random);
    if let Some(path) = options.value::<PathBuf>("--names")? {
        sources.extend(inputs::names(&path)?);
    }
    for folder in options.rest()? {
        sources.extend(inputs::in_folder(folder.as_ref(), is_spirv)?);
    }
    if let Some(manifest) = cases {
        sources.extend(inputs::cases(&manifest)?);
    }
    sources.retain(|source| filter.as_ref().is_none_or(|filter| source.name.contains(filter)));

    let mut sweeps = profiles.into_iter().map(Sweep::new).collect::<Result<Vec<Sweep>>>()?;
    let mut unread = Messages::new();
    for source in sources.iter().step_by(every.max(1)) {
        match source.load(&flags) {
            Ok(shaders) => sweeps.iter_mut().for_each(|sweep| sweep.write(source, &shaders)),
            Err(error) => unread.entry(headline(&error.to_string())).or_default().push(source.name.clone()),
        }
    }
    list("not read", &unread, 1);
    if sweeps.iter().all(|sweep| sweep.shaders.is_empty()) {
        return Err("nothing was written".into());
    }
    let faults = sweeps.into_iter().map(|sweep| sweep.judge(&cache, is_verbose)).sum::<Result<usize>>()?;
    if faults == 0 { Ok(()) } else { Err(format!("{faults} outputs were refused").into()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs Tint, Mesa's OpenGL and FXC"]
    fn the_consumers_take_our_hard_cases() {
        let [folder, cache] = ["tests/consumers", "target/consumers"].map(|it| root().join(it).display().to_string());
        for level in ["-O0", "-O1"] {
            run(&[&folder, "--cache", &cache, "--flags", level].map(String::from)).unwrap();
        }
        let profiles = ["wgsl", "gl_450", "gles_310", "sm_5_1"].into_iter().flat_map(|it| ["--profile", it]);
        let names = format!("{folder}/names.txt");
        run(&profiles.chain(["--names", &names, "--cache", &cache]).map(String::from).collect::<Vec<_>>()).unwrap();
    }

    #[test]
    #[ignore = "needs Tint, Mesa's OpenGL and FXC"]
    fn each_consumer_tells_a_wrong_text_from_a_right_one() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::open(folder.path().into()).unwrap();
        for (tool, profile, text) in [
            (Tool::Tint, "wgsl", "@compute @workgroup_size(1) fn main() { _ = NUMBER; }"),
            (Tool::Mesa, "gl_430", "#version 430\nlayout(local_size_x = 1) in; void main() { NUMBER; }"),
            (Tool::Fxc, "sm_5_0", "[numthreads(1, 1, 1)]\nvoid main() { NUMBER; }"),
        ] {
            let job =
                |number| Job { profile: profile.into(), texts: vec![(Stage::Compute, text.replace("NUMBER", number))] };
            let verdicts = cache.verdicts(tool, &[&job("1"), &job("unknown"), &job("2")]).unwrap();
            let complaints: Vec<Option<String>> = verdicts.into_iter().map(|verdict| verdict.complaint).collect();
            let [None, Some(complaint), None] = &complaints[..] else { panic!("{profile}: {complaints:?}") };
            assert!(complaint.contains("unknown") && excuses::find(tool, complaint).is_none(), "{complaint}");
        }
    }
}
