//! Where history is read: a data directory, running workers, or a bucket.

use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use tokio::runtime::Handle;
use weir_archive::{Archive, claims_in_folder};
use weir_crds::Bucket;
use weir_provenance::{Details, EventId, History, Shown, Source};

use super::remote::Remote;
use crate::commands::assignment;

#[derive(clap::Args)]
#[group(id = "place")]
#[command(next_help_heading = "Where to look")]
pub struct Options {
    /// The data directory of a run, which need not be running.
    #[arg(long, global = true, value_name = "DIR", default_value = ".weir")]
    data_dir: PathBuf,
    /// The run's --content-dir, if it had one.
    #[arg(long, global = true, value_name = "DIR", conflicts_with_all = ["urls", "bucket"])]
    content_dir: Option<PathBuf>,
    /// The run's --provenance-dir, if it had one.
    #[arg(long, global = true, value_name = "DIR", conflicts_with_all = ["urls", "bucket"])]
    provenance_dir: Option<PathBuf>,
    /// Only this ProcessGroup.
    #[arg(short, long, global = true, value_name = "NAME")]
    group: Option<String>,
    /// Ask a running worker instead, such as http://127.0.0.1:9090. Repeat it for several.
    #[arg(long = "url", global = true, value_name = "URL")]
    urls: Vec<reqwest::Url>,
    /// The file with the workers' token, or one for each --url. Default: .token in the data directory.
    #[arg(long = "token-file", global = true, value_name = "FILE", requires = "urls")]
    token_files: Vec<PathBuf>,
    /// Have the workers search their archive's bucket instead of their volumes.
    #[arg(long, global = true, requires = "urls")]
    archive: bool,
    /// Read an archive's bucket instead. Its settings come from the environment, such as AWS_ACCESS_KEY_ID.
    #[arg(long, global = true, value_name = "URL", conflicts_with = "urls")]
    bucket: Option<String>,
    /// A further setting of the bucket, such as aws_region=eu-west-1.
    #[arg(long = "bucket-option", global = true, value_name = "NAME=VALUE", value_parser = assignment, requires = "bucket")]
    bucket_options: Vec<(String, String)>,
    /// The namespace in the bucket. Default: default.
    #[arg(short, long, global = true, value_name = "NAME", requires = "bucket")]
    namespace: Option<String>,
}

pub enum Place {
    Stored(Vec<History>),
    Workers(Vec<Remote>),
}

impl Place {
    pub fn open(options: &Options, runtime: &Handle) -> anyhow::Result<Self> {
        if !options.urls.is_empty() {
            return options.workers(runtime).map(Self::Workers);
        }
        let (name, histories) = match &options.bucket {
            Some(url) => (url.clone(), options.in_bucket(url, runtime)),
            None => (options.events_dir().display().to_string(), options.in_folder()),
        };
        let histories = histories.with_context(|| format!("cannot read provenance in {name}"))?;
        let whose = options.group.as_ref().map(|group| format!(" of a group '{group}'")).unwrap_or_default();
        ensure!(!histories.is_empty(), "{name} holds no provenance{whose}");
        Ok(Self::Stored(histories))
    }

    pub fn source(&self) -> &dyn Source {
        match self {
            Self::Stored(histories) => histories,
            Self::Workers(workers) => workers,
        }
    }

    pub fn show(&self, id: EventId) -> anyhow::Result<Shown> {
        match self {
            Self::Stored(histories) => Ok(Details::find(histories, id)?.into()),
            Self::Workers(workers) => Ok(Remote::holder(workers, id)?.1),
        }
    }

    pub fn content(&self, id: EventId, before: bool) -> anyhow::Result<Box<dyn Read + Send>> {
        match self {
            Self::Stored(histories) => Ok(Details::find(histories, id)?.content(histories, before)?.1),
            Self::Workers(workers) => Remote::holder(workers, id)?.0.content(id, before),
        }
    }

    pub fn replay(&self, id: EventId) -> anyhow::Result<serde_json::Value> {
        match self {
            Self::Stored(_) => bail!("only a running flow can replay: start it with --listen, and give its --url"),
            Self::Workers(workers) => Remote::holder(workers, id)?.0.replay(id),
        }
    }
}

impl Options {
    fn events_dir(&self) -> &PathBuf {
        self.provenance_dir.as_ref().unwrap_or(&self.data_dir)
    }

    fn wants(&self, group: &str) -> bool {
        self.group.as_ref().is_none_or(|wanted| wanted == group)
    }

    fn in_folder(&self) -> anyhow::Result<Vec<History>> {
        let mut histories = Vec::new();
        for entry in std::fs::read_dir(self.events_dir())? {
            let group = entry?.file_name().to_string_lossy().into_owned();
            let events = self.events_dir().join(&group).join("provenance");
            if self.wants(&group) && events.is_dir() {
                let content = self.content_dir.as_ref().map(|folder| folder.join(&group));
                let content = content.unwrap_or_else(|| self.data_dir.join(&group).join("content"));
                histories.push(History::in_folder(&group, &events)?.with_claims(claims_in_folder(content)));
            }
        }
        Ok(histories)
    }

    fn in_bucket(&self, url: &str, runtime: &Handle) -> anyhow::Result<Vec<History>> {
        let settings = [weir_bucket::environment(url), self.bucket_options.clone()].concat();
        let bucket = weir_bucket::open(&Bucket { url: url.to_owned(), ..Bucket::default() }, settings)?;
        let archive = Archive::new(bucket, self.namespace.as_deref(), runtime.clone());
        let groups = archive.folders()?.into_iter().filter(|group| self.wants(group));
        Ok(groups.map(|group| archive.histories(&group)).collect::<Result<Vec<_>, _>>()?.concat())
    }

    fn workers(&self, runtime: &Handle) -> anyhow::Result<Vec<Remote>> {
        let default = [self.data_dir.join(".token")];
        let files = if self.token_files.is_empty() { &default[..] } else { &self.token_files };
        ensure!([1, self.urls.len()].contains(&files.len()), "give one --token-file, or one for each --url");
        let group = self.group.iter().map(|group| ("group", group.clone()));
        let flags: Vec<_> = group.chain([("archive", self.archive.to_string())]).collect();
        self.urls.iter().zip(files.iter().cycle()).map(|(url, file)| Remote::new(url, file, &flags, runtime)).collect()
    }
}
