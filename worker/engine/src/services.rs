//! Controller services, each enabled when the first processor that uses it starts.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use weir_flow::plan::{RunState, ServiceNode};
use weir_flow::{Context, Declaration, Fault, Result, Role, Settings, Waker};

type Instance = Arc<dyn Any + Send + Sync>;

pub(crate) struct ServiceSlot {
    pub node: ServiceNode,
    uses: Services,
    instance: Mutex<Option<Instance>>,
    /// Why it could not be enabled last time.
    pub problem: Mutex<Option<String>>,
}

/// Two are equal if they hold the very same slots, so a change to a service restarts all that depend on it.
#[derive(Clone, Default)]
pub(crate) struct Services(pub Vec<Arc<ServiceSlot>>);

impl PartialEq for Services {
    fn eq(&self, other: &Self) -> bool {
        self.0.iter().map(Arc::as_ptr).eq(other.0.iter().map(Arc::as_ptr))
    }
}

impl Services {
    /// The services of a new plan. Those that are unchanged carry on.
    pub fn update(&self, nodes: &[ServiceNode]) -> Self {
        let mut next = Self::default();
        for node in nodes {
            let uses = next.used_by(node.declaration, &node.settings);
            let kept = self.0.iter().find(|slot| slot.node == *node && slot.uses == uses).cloned();
            let new =
                || ServiceSlot { node: node.clone(), uses, instance: Mutex::default(), problem: Mutex::default() };
            next.0.push(kept.unwrap_or_else(|| Arc::new(new())));
        }
        next
    }

    pub fn used_by(&self, declaration: &Declaration, settings: &Settings) -> Self {
        let names: Vec<&str> = settings.services(declaration).map(|(.., name)| name).collect();
        Self(self.0.iter().filter(|slot| names.contains(&slot.node.name.as_str())).cloned().collect())
    }

    pub fn enable(&self, user: &Context) -> Result<HashMap<String, Instance>> {
        let enabled = self.0.iter().filter(|slot| slot.node.state == RunState::Running);
        enabled.map(|slot| Ok((slot.node.name.clone(), slot.enable(user)?))).collect()
    }
}

impl ServiceSlot {
    fn enable(&self, user: &Context) -> Result<Instance> {
        let mut instance = self.instance.lock();
        if let Some(instance) = &*instance {
            return Ok(instance.clone());
        }
        let ServiceNode { name, declaration, settings, .. } = &self.node;
        let Role::Service(build, _) = declaration.role else {
            return Err(Fault::Passing(format!("'{name}' is not a controller service")));
        };
        let (services, waker) = (self.uses.enable(user)?, Waker(Arc::new(|| {})));
        let context = Context { name: name.clone(), services, waker, ..user.clone() };
        let enabled = build(settings).map_err(Fault::passing).and_then(|service| service.enable(&context));
        *self.problem.lock() = enabled.as_ref().err().map(Fault::to_string);
        let enabled = enabled.map_err(|fault| Fault::Passing(format!("controller service '{name}': {fault}")))?;
        Ok(instance.insert(enabled).clone())
    }
}
